package dev.ramet.core.internal.lifecycle;

import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.service.Event;
import dev.ramet.api.service.Vms;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.launch.Drafter;
import dev.ramet.core.internal.launch.MemoryReserve;
import dev.ramet.core.internal.launch.RunPools;
import dev.ramet.core.internal.launch.SpareStock;
import dev.ramet.core.internal.launch.SpareVm;
import dev.ramet.core.internal.launch.VmFolder;
import dev.ramet.core.internal.model.Boot;
import dev.ramet.core.internal.model.Names;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.core.internal.network.HostPorts;
import dev.ramet.support.Folders;
import dev.ramet.support.PassedOver;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Makes the VMs of this home. Starting it adopts those on disk, so crash recovery and a replaced bundle are one case. */
@Component(
        service = {Vms.class, VmRegistry.class},
        immediate = true)
public final class VmRegistry implements Vms {
    private static final Logger LOG = System.getLogger(VmRegistry.class.getName());

    private final Path root;
    private final Backends backends;
    private final Drafter drafter;
    private final RunPools pools;
    private final MemoryReserve reserve;
    private final SpareStock stock;
    private final HostPorts hostPorts;
    private final VmFactory factory;
    private final VmTable table;

    @Activate
    public VmRegistry(
            @Reference Home home,
            @Reference Backends backends,
            @Reference Drafter drafter,
            @Reference RunPools pools,
            @Reference MemoryReserve reserve,
            @Reference SpareStock stock,
            @Reference HostPorts hostPorts,
            @Reference VmFactory factory,
            @Reference VmTable table)
            throws IOException {
        root = Files.createDirectories(VmFolder.rootIn(home));
        this.backends = backends;
        this.drafter = drafter;
        this.pools = pools;
        this.reserve = reserve;
        this.stock = stock;
        this.hostPorts = hostPorts;
        this.factory = factory;
        this.table = table;
        Folders.list(root).forEach(this::adopt);
    }

    @Deactivate
    void leave() {
        stock.spares().drop(_ -> true);
        table.all().forEach(ManagedVm::leave);
    }

    @Override
    public Vm create(VmSpec spec, Caller caller) {
        if (!spec.name().isEmpty()) {
            table.requireFree(spec.name());
        }
        Drafter.Draft draft = drafter.draft(spec, caller);
        Optional<SpareVm> spare = reserve.isKept() ? pools.take(draft.resolved(), draft.plan()) : Optional.empty();
        VmRecord record = VmRecord.of(
                idFor(spare),
                Names.stemOf(spec.image()),
                draft.resolved(),
                draft.plan().planned(null));
        ManagedVm vm = add(record, spare, draft.files(), true);
        try (Undo undo = new Undo()) {
            undo.add(() -> vm.remove(true));
            vm.publishVolumes();
            undo.keep();
        }
        return vm;
    }

    /** Its record is first written when it starts, since a clone that does not start is not kept. */
    public ManagedVm createClone(
            ResolvedSpec resolved,
            Boot planned,
            VmRecord.Origin origin,
            Term term,
            Optional<SpareVm> spare,
            Drafter.Populator files) {
        // A spare may have had to fall back to another network mode.
        ResolvedSpec used = spare.map(made ->
                        resolved.withBackends(made.cell.record().resolved().backends()))
                .orElse(resolved);
        return add(
                VmRecord.of(idFor(spare), origin.snapshot(), used, planned)
                        .withOrigin(origin)
                        .withTerm(term),
                spare,
                files,
                false);
    }

    @Override
    public void requireFree(List<PublishedPort> ports) {
        hostPorts.requireFree(ports);
    }

    @Override
    public Vm get(String nameOrId) {
        return table.get(nameOrId);
    }

    @Override
    public List<Vm> list() {
        return List.copyOf(table.all());
    }

    private static String idFor(Optional<SpareVm> spare) {
        return spare.map(SpareVm::id).orElseGet(Names::newId);
    }

    /** A spare brings a folder that has its files already. */
    private ManagedVm add(VmRecord record, Optional<SpareVm> spare, Drafter.Populator files, boolean writeNow) {
        Path folder = root.resolve(record.id());
        try (Undo undo = new Undo()) {
            undo.add(() -> spare.ifPresentOrElse(SpareVm::discard, () -> VmFolder.sweep(folder)));
            backends.rememberProviders();
            table.claimName(record.name(), undo);
            VmCell cell = spare.isPresent()
                    ? spare.get().cell.assign(record)
                    : new VmCell(folder, record.withDisk(files.populate(Files.createDirectory(folder))));
            if (writeNow) {
                cell.intend(UnaryOperator.identity(), false);
            }
            undo.keep();
            table.announce(cell.record(), Event.Kind.CREATE, record.spec().image());
            ManagedVm vm = factory.manage(cell, spare.orElse(null));
            table.add(vm, cell);
            vm.watchTerm();
            return vm;
        } catch (IOException e) {
            throw RametException.cannot("create the VM " + record.name(), e);
        }
    }

    private void adopt(Path folder) {
        Path file = folder.resolve(VmRecord.FILE);
        try {
            if (!Files.exists(file)) {
                Keeper.sweep(folder);
                return;
            }
            PassedOver.read(
                            file,
                            "delete that one file and run \"ramet daemon stop\", which removes the VM",
                            () -> VmRecord.FORMAT.read(file))
                    .ifPresent(record -> {
                        VmCell cell = new VmCell(folder, record);
                        ManagedVm vm = factory.manage(cell, null);
                        table.add(vm, cell);
                        vm.adopt();
                        // Only now, since a removal would not find a run that is still being adopted.
                        vm.watchTerm();
                    });
        } catch (IOException | RametException e) {
            LOG.log(Level.ERROR, "passing over " + folder + ": " + e.getMessage());
        }
    }
}
