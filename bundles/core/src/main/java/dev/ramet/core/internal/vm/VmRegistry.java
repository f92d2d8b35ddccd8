package dev.ramet.core.internal.vm;

import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.PciDevice;
import dev.ramet.api.image.Images;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.Event;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.api.vm.Vms;
import dev.ramet.core.internal.confinement.Confinement;
import dev.ramet.core.internal.device.Leases;
import dev.ramet.core.internal.device.Plugged;
import dev.ramet.core.internal.egress.Wardens;
import dev.ramet.core.internal.events.EventLog;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.host.BootProbe;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.keeper.KeeperLauncher;
import dev.ramet.core.internal.network.NetworkPlanner;
import dev.ramet.core.internal.volume.Mounts;
import dev.ramet.core.internal.volume.Shares;
import dev.ramet.core.internal.volume.VolumeStore;
import dev.ramet.support.Folders;
import dev.ramet.support.PassedOver;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** The VMs of this home. Starting it adopts those on disk, so crash recovery and a replaced bundle are one case. */
@Component(
        service = {Vms.class, VmRegistry.class},
        immediate = true)
public final class VmRegistry implements Vms {
    private static final Logger LOG = System.getLogger(VmRegistry.class.getName());

    /** Fills a new VM's folder, and returns its first state. */
    public interface Furnisher {
        VmState furnish(Path folder) throws IOException;
    }

    private final Path root;
    private final Drafter drafter;
    private final Backends backends;
    private final BootProbe probe;
    private final Starter starter;
    private final MemoryReserve reserve;
    private final SpareStock stock;
    private final VmNetworks networks;
    private final VmEvents events;
    private final Leases leases;
    private final Set<String> names = ConcurrentHashMap.newKeySet();
    private final Map<String, ManagedVm> byName = new ConcurrentHashMap<>();
    private volatile Consumer<VmRecord> removalListener = _ -> {};
    private volatile Function<VmRecord, Recipe> recipes = _ -> {
        throw new RametException("the daemon is still starting; try again");
    };

    @Activate
    public VmRegistry(
            @Reference Home home,
            @Reference Images images,
            @Reference Backends backends,
            @Reference BootProbe probe,
            @Reference Confinement confinement,
            @Reference StartCache cache,
            @Reference SpareStock stock,
            @Reference NetworkPlanner planner,
            @Reference Wardens wardens,
            @Reference EventLog eventLog,
            @Reference VolumeStore volumes,
            @Reference Shares shares)
            throws IOException {
        this.backends = backends;
        this.probe = probe;
        root = Files.createDirectories(home.state().resolve("vms"));
        reserve = new MemoryReserve(backends, stock.spares()::dropAutomatic);
        events = new VmEvents(eventLog);
        HostPorts hostPorts = new HostPorts();
        networks = new VmNetworks(planner, hostPorts, wardens, eventLog);
        Mounts mounts = new Mounts(volumes, shares, backends);
        StartSteps steps = new StartSteps(new KeeperLauncher(home, confinement), backends, reserve, networks, mounts);
        SpareMaker maker = new SpareMaker(root, steps);
        leases = new Leases(backends, this::runWithDevices, home.state());
        starter = new Starter(
                steps,
                backends,
                probe,
                cache,
                maker,
                new RunPools(stock, maker, images, mounts),
                leases,
                vm -> recipes.apply(vm),
                new CloneClock(),
                new AnonymousVolumes(volumes, () -> byName.values().stream().map(ManagedVm::record)));
        drafter = new Drafter(images, starter);
        this.stock = stock;
        for (Path folder : Folders.list(root)) {
            adopt(folder);
        }
    }

    @Deactivate
    void leave() {
        leases.close();
        stock.spares().drop(_ -> true);
        byName.values().forEach(ManagedVm::leave);
    }

    private void adopt(Path folder) {
        try {
            if (!Files.exists(folder.resolve(VmRecord.FILE))) {
                Keeper.sweep(folder);
                return;
            }
            Path file = folder.resolve(VmRecord.FILE);
            PassedOver.read(
                            file,
                            "delete that one file and run \"ramet daemon stop\", which removes the VM",
                            () -> VmRecord.FORMAT.read(file))
                    .ifPresent(record -> {
                        names.add(record.name());
                        ManagedVm vm = register(new VmCell(folder, record), null);
                        vm.adopt();
                        // Only now, since a removal would not find a run that is still being adopted.
                        vm.watchTerm();
                    });
        } catch (IOException | RametException e) {
            LOG.log(Level.ERROR, "passing over " + folder + ": " + e.getMessage());
        }
    }

    @Override
    public Vm create(VmSpec spec, Caller caller) {
        Optional.ofNullable(spec.name()).map(Names::requireValid).ifPresent(this::requireFree);
        Drafter.Draft draft = drafter.draft(spec, caller);
        Optional<SpareVm> spare = hasMemoryToSpare()
                ? starter.pools().take(draft.blueprint(), spec.ports(), draft.plan())
                : Optional.empty();
        String id = spare.map(SpareVm::id).orElseGet(Names::newId);
        String name = Objects.requireNonNullElse(spec.name(), Names.generate(Names.stemOf(spec.image()), id));
        String hostname = Objects.requireNonNullElse(spec.hostname(), Names.shortId(id));
        ManagedVm vm = add(
                id,
                name,
                spare,
                draft.furnisher(),
                true,
                state -> new VmRecord(
                        id,
                        name,
                        hostname,
                        Instant.now(),
                        draft.blueprint(),
                        spec.ports(),
                        spec.removeOnExit(),
                        null,
                        Term.UNLIMITED,
                        state));
        try (Undo undo = new Undo()) {
            undo.add(() -> vm.remove(true));
            vm.publishVolumes();

            undo.keep();
        }
        return vm;
    }

    /** With no record, it is swept up by the next daemon. */
    private void runWithDevices(VmSpec spec, List<PciDevice> devices, Duration limit, Progress progress) {
        Drafter.Draft draft =
                drafter.draft(spec, new Caller(root.resolve("..").normalize(), System.getenv(), progress));
        String id = Names.newId();
        Path folder = root.resolve(id);
        try (Undo afterwards = new Undo()) {
            afterwards.add(() -> VmFolder.sweep(folder));
            VmState state = draft.furnisher()
                    .furnish(Files.createDirectory(folder))
                    .with(new Plugged(devices, Plugged.Phase.AT_WORK));
            String name = Names.shortId(id);
            VmRecord record = new VmRecord(
                    id, name, name, Instant.now(), draft.blueprint(), List.of(), false, null, Term.UNLIMITED, state);
            Errand.run(new ManagedVm(VmCell.unstored(folder, record), starter, new Directory(), null), limit, progress);
        } catch (IOException e) {
            throw RametException.cannot("make the scrub's VM", e);
        }
    }

    /** Its record is first written when it starts, since a clone that does not start is not kept. */
    public ManagedVm createClone(
            @Nullable String name,
            @Nullable String hostname,
            Blueprint blueprint,
            List<PublishedPort> ports,
            boolean removeOnExit,
            VmRecord.Origin origin,
            Term term,
            Optional<SpareVm> spare,
            Furnisher furnisher) {
        String id = spare.map(SpareVm::id).orElseGet(Names::newId);
        String chosen = name == null ? Names.generate(origin.snapshot(), id) : name;
        // A spare may have had to fall back to another network mode.
        Blueprint used = spare.map(
                        made -> blueprint.with(made.cell.record().blueprint().backends()))
                .orElse(blueprint);
        return add(
                id,
                chosen,
                spare,
                furnisher,
                false,
                state -> new VmRecord(
                        id,
                        chosen,
                        Objects.requireNonNullElse(hostname, Names.shortId(id)),
                        Instant.now(),
                        used,
                        ports,
                        removeOnExit,
                        origin,
                        term,
                        state));
    }

    /** The best hypervisor that can boot a snapshot's disk, with the guest that it carries if it does. */
    public Hypervisor hypervisorToBoot(Blueprint blueprint, String requested, Path snapshotFolder) {
        List<Hypervisor> candidates =
                backends.hypervisorsFor(blueprint.backends().withHypervisor(requested), blueprint.resources());
        return probe.choose(candidates, starter.guest(blueprint, snapshotFolder, Progress.SILENT), Progress.SILENT)
                .hypervisor();
    }

    public Leases leases() {
        return leases;
    }

    public SpareMaker spareMaker() {
        return starter.maker();
    }

    /** While it has not, no spare is taken, and so the start is refused as any other is. */
    public boolean hasMemoryToSpare() {
        return reserve.isKept();
    }

    /** A spare brings a folder that is furnished already. */
    private ManagedVm add(
            String id,
            String name,
            Optional<SpareVm> spare,
            Furnisher furnisher,
            boolean writeNow,
            Function<VmState, VmRecord> record) {
        Path folder = root.resolve(id);
        try (Undo undo = new Undo()) {
            undo.add(() -> spare.ifPresentOrElse(SpareVm::discard, () -> VmFolder.sweep(folder)));
            backends.rememberProviders();
            claimName(name, undo);
            VmCell cell = spare.isPresent()
                    ? spare.get()
                            .cell
                            .assign(record.apply(spare.get().cell.state().with(VmInfo.Status.CREATED)))
                    : new VmCell(folder, record.apply(furnisher.furnish(Files.createDirectory(folder))));
            if (writeNow) {
                cell.intend(UnaryOperator.identity(), false);
            }
            undo.keep();
            events.add(
                    Event.Kind.CREATE, cell.record(), cell.record().blueprint().image());
            ManagedVm vm = register(cell, spare.orElse(null));
            vm.watchTerm();
            return vm;
        } catch (IOException e) {
            throw RametException.cannot("create the VM " + name, e);
        }
    }

    private ManagedVm register(VmCell cell, @Nullable SpareVm spare) {
        ManagedVm vm = new ManagedVm(cell, starter, new Directory(), spare);
        cell.observe(events::changed);
        networks.planner()
                .store()
                .promise(cell.record().id(), cell.record().blueprint().network().joins());
        byName.put(cell.record().name(), vm);
        return vm;
    }

    /** What a VM tells the registry. */
    private final class Directory implements ManagedVm.Registry {
        @Override
        public void rename(ManagedVm vm, String name, Runnable store) {
            String old = vm.record().name();
            try (Undo undo = new Undo()) {
                claimName(Names.requireValid(name), undo);
                store.run();
                undo.keep();
            }
            byName.put(name, vm);
            byName.remove(old);
            names.remove(old);
            events.add(Event.Kind.RENAME, vm.record(), old);
        }

        @Override
        public void forget(ManagedVm vm) {
            if (byName.remove(vm.record().name(), vm)) {
                names.remove(vm.record().name());
                networks.planner().store().forget(vm.record().id());
                events.add(Event.Kind.REMOVE, vm.record(), "");
                removalListener.accept(vm.record());
            }
        }
    }

    /** Says how to restore a clone that was made apart from its start. */
    public void findRecipesWith(Function<VmRecord, Recipe> finder) {
        recipes = finder;
    }

    public CloneClock cloneClock() {
        return starter.clock();
    }

    public void onRemoval(Consumer<VmRecord> listener) {
        removalListener = listener;
    }

    public void requireFree(String name) {
        if (names.contains(name)) {
            throw nameTaken(name);
        }
    }

    @Override
    public void requireFree(List<PublishedPort> ports) {
        networks.hostPorts().requireFree(ports);
    }

    private void claimName(String name, Undo undo) {
        if (!names.add(name)) {
            throw nameTaken(name);
        }
        undo.add(() -> names.remove(name));
    }

    private static RametException nameTaken(String name) {
        return new RametException("the name " + name + " is in use; choose another, or \"ramet rm " + name + "\"");
    }

    @Override
    public ManagedVm get(String nameOrId) {
        ManagedVm named = byName.get(nameOrId);
        if (named != null) {
            return named;
        }
        List<ManagedVm> matches = all().stream()
                .filter(vm -> !nameOrId.isEmpty() && vm.record().id().startsWith(nameOrId))
                .toList();
        if (matches.size() == 1) {
            return matches.getFirst();
        }
        throw new RametException(
                matches.isEmpty()
                        ? "no VM has the name or id \"" + nameOrId + "\"; \"ramet ls -a\" lists them"
                        : "\"" + nameOrId + "\" could be any of: "
                                + matches.stream().map(vm -> vm.record().name()).collect(Collectors.joining(", ")));
    }

    @Override
    public List<Vm> list() {
        return List.copyOf(all());
    }

    public List<ManagedVm> all() {
        // One that is being renamed has two entries.
        return byName.values().stream()
                .distinct()
                .sorted(Comparator.comparing(vm -> vm.record().created()))
                .toList();
    }
}
