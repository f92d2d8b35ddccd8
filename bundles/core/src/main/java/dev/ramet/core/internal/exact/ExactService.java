package dev.ramet.core.internal.exact;

import dev.ramet.api.Architecture;
import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.exact.ExactMachine;
import dev.ramet.api.exact.ExactMachines;
import dev.ramet.api.exact.ExactSnapshot;
import dev.ramet.api.exact.ExactSpec;
import dev.ramet.api.group.GroupSnapshotInfo;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.Lockstepping;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.api.image.PullPolicy;
import dev.ramet.api.service.Images;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.folder.SharedCopies;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.keeper.KeeperLauncher;
import dev.ramet.core.internal.launch.Trusts;
import dev.ramet.core.internal.snapshot.SnapshotArchive;
import dev.ramet.linux.DiskUsage;
import dev.ramet.support.GuestKit;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Exact machines, as other bundles see them. */
@Component
public final class ExactService implements ExactMachines {
    private static final VmSpec.Machine AMD64 = VmSpec.Machine.DEFAULTS.withArchitecture(Architecture.AMD64);

    private final Home home;
    private final Backends backends;
    private final Images images;
    private final KeeperLauncher launcher;
    private final Trusts trusts;
    private final ExactStore store;

    @Activate
    public ExactService(
            @Reference Home home,
            @Reference Backends backends,
            @Reference Images images,
            @Reference KeeperLauncher launcher,
            @Reference Trusts trusts)
            throws IOException {
        this.home = home;
        this.backends = backends;
        this.images = images;
        this.launcher = launcher;
        this.trusts = trusts;
        store = new ExactStore(home.state().resolve("exact"));
        store.sweep();
    }

    @Deactivate
    void close() throws IOException {
        store.sweep();
    }

    @Override
    public String engine() {
        Hypervisor hypervisor = hypervisor();
        return hypervisor.name() + " " + hypervisor.version();
    }

    @Override
    public ExactMachine boot(ExactSpec spec, Caller caller) {
        Hypervisor hypervisor = hypervisor();
        Caller inProject = new Caller(spec.group().directory(), caller.environment(), caller.progress());
        try (Undo undo = new Undo()) {
            Path folder = store.newFolder(undo);
            Draft draft = new Draft(
                    spec,
                    folder,
                    engine(),
                    new GuestKit(home, Architecture.AMD64),
                    trusts,
                    service -> images.resolve(service.vm().image(), PullPolicy.MISSING, Architecture.AMD64, inProject));
            Guest guest = guest(spec, caller.progress());
            RunningMachine machine = start(
                    folder,
                    draft.blueprint,
                    new Orders(draft.blueprint),
                    0,
                    undo,
                    hardware ->
                            ((Lockstepping) hypervisor).bootInLockstep(hardware, guest, draft.blueprint.tierFiles()));
            undo.add(machine);
            machine.awaitFirstTurn();
            new Provisioning(machine, draft).run(guest, spec.ports());
            undo.keep();
            return machine;
        } catch (IOException e) {
            throw RametException.cannot("boot the exact machine", e);
        }
    }

    private Guest guest(ExactSpec spec, Progress progress) {
        Guest guest = backends.profileFor(AMD64).prepare(progress);
        Provisioning.requireDrivers(guest);
        return new Guest(
                guest.kernel(),
                guest.initramfs(),
                Stream.concat(
                                guest.bootArguments().stream(),
                                Stream.of("vdso=0").filter(_ -> spec.offsetsClocks()))
                        .toList(),
                guest.release(),
                guest.digest(),
                null,
                guest.modules());
    }

    @Override
    public ExactMachine restore(String tag) {
        requireRestorable(tag);
        try (Undo undo = new Undo()) {
            Path folder = store.newFolder(undo);
            ExactStore.Stored stored = store.lend(tag, folder);
            return restore(folder, stored.blueprint(), new Orders(stored.blueprint()), stored.nanos(), undo);
        } catch (IOException e) {
            throw RametException.cannot("restore the exact snapshot " + tag, e);
        }
    }

    private RunningMachine restore(Path folder, Blueprint blueprint, Orders orders, long nanos, Undo undo) {
        return start(
                folder,
                blueprint,
                orders,
                nanos,
                undo,
                hardware -> ((Lockstepping) hypervisor()).restoreInLockstep(hardware, blueprint.tierFiles()));
    }

    /** A machine whose time is zero is booting. */
    private RunningMachine start(
            Path folder,
            Blueprint blueprint,
            Orders orders,
            long nanos,
            Undo undo,
            Function<MachineSpec, Vmm> describe) {
        Hypervisor hypervisor = hypervisor();
        MachineSpec hardware = blueprint.machineIn(folder);
        Keeper keeper = launcher.launchAlone(hardware, hypervisor, describe);
        undo.add(keeper::killAndWait);
        try {
            Lockstepping.Turns turns = ((Lockstepping) hypervisor).turns(hardware, keeper.vmmPid(), nanos != 0);
            undo.add(turns);
            return new RunningMachine(
                    store,
                    this::restore,
                    new RunningMachine.Parts(folder, blueprint, orders, keeper, turns, undo),
                    nanos);
        } catch (IOException | RametException e) {
            throw RunningMachine.failure(keeper, folder, e);
        }
    }

    /** Whichever the settings prefer for VMs, this needs one that can count instructions. */
    private Hypervisor hypervisor() {
        if (!backends.settings().allow_emulation()) {
            throw RametException.unavailable(
                    "an exact run is emulated, which the settings forbid; set allow_emulation = true under [vm] in config.toml");
        }
        Hypervisor hypervisor = backends.hypervisors().with(AMD64).ranked().stream()
                .filter(Lockstepping.class::isInstance)
                .findFirst()
                .orElseThrow(() ->
                        RametException.unavailable("no running bundle has a hypervisor that can make exact runs"));
        hypervisor.availability().require();
        return hypervisor;
    }

    @Override
    public List<ExactSnapshot> snapshots() {
        try {
            return store.tags().stream().flatMap(this::unlessDamaged).toList();
        } catch (IOException e) {
            throw RametException.cannot("list the exact snapshots", e);
        }
    }

    private Stream<ExactSnapshot> unlessDamaged(String tag) {
        try {
            return Stream.of(get(tag));
        } catch (RametException e) {
            return Stream.empty();
        }
    }

    @Override
    public boolean has(String tag) {
        return store.has(tag);
    }

    @Override
    public ExactSnapshot get(String tag) {
        return describe(store.get(tag));
    }

    private ExactSnapshot describe(ExactStore.Stored stored) {
        try {
            return new ExactSnapshot(
                    new GroupSnapshotInfo(
                            stored.name(),
                            stored.blueprint().group(),
                            stored.created(),
                            stored.blueprint().services().stream()
                                    .map(Blueprint.Service::name)
                                    .toList(),
                            DiskUsage.of(store.folderOf(stored.name()))),
                    stored.id(),
                    stored.note());
        } catch (IOException e) {
            throw RametException.cannot("measure the exact snapshot " + stored.name(), e);
        }
    }

    @Override
    public void requireRestorable(String tag) {
        String needed = store.get(tag).blueprint().engine();
        if (!needed.equals(engine())) {
            throw RametException.unsupported(
                    "the exact snapshot %s needs %s, and this host has %s".formatted(tag, needed, engine()));
        }
    }

    @Override
    public void keep(String tag) {
        try {
            ExactStore.keep(store.folderOf(tag));
        } catch (IOException e) {
            throw RametException.cannot("keep the exact snapshot " + tag, e);
        }
    }

    @Override
    public void removeUnlessKept(String tag) {
        remove(tag, false);
    }

    @Override
    public void remove(String tag) {
        remove(tag, true);
    }

    private void remove(String tag, boolean evenIfKept) {
        try {
            store.remove(tag, evenIfKept);
        } catch (IOException e) {
            throw RametException.cannot("remove the exact snapshot " + tag, e);
        }
    }

    @Override
    public void exportTo(String tag, Path file, Caller caller) {
        store.get(tag);
        try {
            SnapshotArchive.write(store.folderOf(tag), file, "Exporting " + tag, caller.progress());
        } catch (IOException e) {
            throw RametException.cannot("export the exact snapshot " + tag, e);
        }
    }

    @Override
    public void deposit(String tag, Path shared) throws IOException {
        SharedCopies.deposit(store.folderOf(tag), shared);
    }

    @Override
    public void borrow(Path shared) {
        try {
            store.borrow(shared);
        } catch (IOException e) {
            throw RametException.cannot("use the exact snapshot in " + shared, e);
        }
    }

    @Override
    public ExactSnapshot importFrom(Path file, @Nullable String tag, Caller caller) {
        try {
            return describe(store.importFrom(file, tag, caller.progress()));
        } catch (IOException e) {
            throw RametException.cannot("import the exact snapshot", e);
        }
    }
}
