package dev.ramet.core.internal.launch;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.Trace;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.sandbox.Sandboxing;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmInfo.Health;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.device.Leases;
import dev.ramet.core.internal.folder.CarriedGuest;
import dev.ramet.core.internal.folder.Holdings;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.host.BootProbe;
import dev.ramet.core.internal.host.Engine;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.log.OutputLog;
import dev.ramet.core.internal.model.Boot;
import dev.ramet.core.internal.model.Drives;
import dev.ramet.core.internal.model.GpuPlan;
import dev.ramet.core.internal.model.ImageFiles;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.core.internal.network.NetworkPlanner;
import dev.ramet.core.internal.volume.Mounts;
import dev.ramet.support.Mutex;
import dev.ramet.support.Undo;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Chooses how a VM comes up: from a spare, from a snapshot, by a cold boot, or as an earlier daemon left it. */
@Component(service = Starter.class)
public final class Starter {
    private static final Logger LOG = System.getLogger(Starter.class.getName());

    /** Readers that start together wait for the one that fills their volume. */
    private final Mutex filling = new Mutex();

    private final StartSteps steps;
    private final Backends backends;
    private final BootProbe probe;
    private final StartCache cache;
    private final SpareMaker maker;
    private final RunPools pools;
    private final Leases leases;
    private final Recipes recipes;
    private final CloneClock clock;
    private final Mounts mounts;
    private final VmNetworks networks;

    @Activate
    public Starter(
            @Reference StartSteps steps,
            @Reference Backends backends,
            @Reference BootProbe probe,
            @Reference StartCache cache,
            @Reference SpareMaker maker,
            @Reference RunPools pools,
            @Reference Leases leases,
            @Reference Recipes recipes,
            @Reference CloneClock clock,
            @Reference Mounts mounts,
            @Reference VmNetworks networks) {
        this.steps = steps;
        this.backends = backends;
        this.probe = probe;
        this.cache = cache;
        this.maker = maker;
        this.pools = pools;
        this.leases = leases;
        this.recipes = recipes;
        this.clock = clock;
        this.mounts = mounts;
        this.networks = networks;
    }

    /** What a cold boot would use. The driver disk is null if the VM needs none, or keeps the one that it has. */
    public record Plan(Guest guest, Engine engine, @Nullable Path driver) {
        public Boot planned(@Nullable String memoryMode) {
            return Boot.planned(engine.accelerator(), engine.hypervisor().version(), guest.digest(), memoryMode);
        }
    }

    private Function<Hypervisor, Guest> guests(ResolvedSpec resolved, Path folder, Progress progress) {
        return hypervisor ->
                CarriedGuest.in(folder).orElseGet(() -> backends.guestFor(hypervisor, resolved.machine(), progress));
    }

    @Nullable
    Path driver(@Nullable GpuPlan gpus, Guest guest, Progress progress) {
        return gpus == null ? null : leases.driver(gpus.provider(), guest, progress);
    }

    public Run start(VmCell cell, OutputLog log, @Nullable SpareVm spare, Progress progress) {
        fillReadOnlyVolumes(cell);
        // A start that fails changes the status, and it is the one before that tells a new VM.
        boolean isNew =
                cell.state().status() == VmInfo.Status.CREATED && cell.record().origin() == null;
        return tryFrom(spare, log, initialHealth(cell)).orElseGet(() -> {
            ResolvedSpec resolved = cell.record().resolved();
            Function<Hypervisor, Guest> guests = guests(resolved, cell.folder(), progress);
            Engine engine = probe.choose(backends.hypervisorsFor(resolved.machine()), guests, progress);
            Guest guest = guests.apply(engine.hypervisor());
            Plan plan = new Plan(
                    guest,
                    engine,
                    CarriedGuest.in(cell.folder()).isPresent()
                                    && Files.exists(cell.folder().resolve(Drives.DRIVER_FILE))
                            ? null
                            : driver(resolved.gpus(), guest, progress));
            if (isNew && engine.hypervisor() instanceof Sandboxing) {
                // It boots as quickly as it restores.
                Run run = boot(cell, log, plan);
                if (!Holdings.existIn(cell.folder())
                        && resolved.lifecycle().caching() != VmSpec.Caching.NONE
                        && backends.settings().cache()) {
                    pools.noteBoot(resolved, plan);
                }
                return run;
            }
            Optional<MemorySource> memory = isNew ? memoryForCache(plan, cell) : Optional.empty();
            return memory.isPresent()
                    ? new FirstStart(this, cache, maker, pools, cell, log, plan, memory.get()).start(keysOf(cell, plan))
                    : boot(cell, log, plan);
        });
    }

    Run boot(VmCell cell, OutputLog log, Plan plan) {
        if (cell.record().disk().layers().isEmpty()) {
            VmFolder.dropMachine(cell);
            steps.giveDisk(cell, plan.engine().hypervisor());
        }
        new Drives(cell.folder(), List.of()).placeFixed(plan.guest(), plan.driver());
        return steps.start(cell, log, plan.planned(null), initialHealth(cell), steps.bootOf(plan));
    }

    public Run restore(VmCell cell, OutputLog log, @Nullable SpareVm spare, Recipe recipe) {
        return tryFrom(spare, log, recipe.health()).orElseGet(() -> {
            if (cell.record().disk().layers().isEmpty()) {
                populate(cell, recipe);
            }
            return steps.start(cell, log, recipe.planned(), recipe.health(), recipe.startMethod(cell.folder()));
        });
    }

    /** For a clone that was made apart from its start. An earlier try may have left a machine behind. */
    public Run restoreLate(VmCell cell, OutputLog log, @Nullable SpareVm spare) {
        long began = System.nanoTime();
        try (Undo undo = new Undo()) {
            undo.add(() -> Optional.ofNullable(spare).ifPresent(SpareVm::end));
            Recipe recipe = recipes.of(cell.record());
            undo.keep();
            if (spare == null) {
                VmFolder.dropMachine(cell);
            }
            Run run = restore(cell, log, spare, recipe);
            clock.note(began);
            return run;
        }
    }

    /** The mounts are the VM's own, in the same order, but may differ in what is writable. */
    public MaintenanceBoot bootForMaintenance(VmCell cell, List<MountSpec> asMounted) {
        if (cell.record().mayHaveSpare()) {
            // It gets a disk of its own now, which a cached boot would replace.
            VmFolder.dropMachine(cell);
            cell.intend(
                    vm -> vm.changeSpec(
                            spec -> spec.withLifecycle(spec.lifecycle().withCaching(VmSpec.Caching.NONE))),
                    false);
        }
        if (cell.record().disk().layers().isEmpty()) {
            steps.giveDisk(cell, steps.hypervisor(cell));
        }
        VmCell shadow = VmCell.unstored(cell.folder(), cell.record().forMaintenance(asMounted));
        OutputLog log = new OutputLog(cell.folder());
        try (Undo undo = new Undo()) {
            undo.add(() -> Keeper.release(cell.folder()));
            Run run = start(shadow, log, null, Progress.SILENT);
            undo.keep();
            return new MaintenanceBoot(shadow, run);
        } finally {
            log.close();
        }
    }

    /** The best hypervisor that can boot a snapshot's disk, with the guest that it carries if it does. */
    public Hypervisor hypervisorToBoot(ResolvedSpec resolved, String requested, Path snapshotFolder) {
        // A sandbox's disk is no drive, and a drive is of no use to a sandbox.
        boolean isTree = backends.storageOf(resolved.backends()).suits(Set.of(DiskFormat.TREE));
        List<Hypervisor> candidates =
                backends
                        .hypervisorsFor(resolved.machine()
                                .withBackends(resolved.backends().withHypervisor(requested)))
                        .stream()
                        .filter(hypervisor -> isTree == hypervisor instanceof Sandboxing)
                        .toList();
        if (candidates.isEmpty()) {
            throw RametException.unsupported(
                    "a disk cannot move between %s and %s; \"ramet commit\" makes an image of a VM's files"
                            .formatted(resolved.backends().hypervisor(), requested));
        }
        return probe.choose(candidates, guests(resolved, snapshotFolder, Progress.SILENT), Progress.SILENT)
                .hypervisor();
    }

    /** A guest cannot fill a volume that it has read-only, so a boot that can write it comes before the VM's start. */
    private void fillReadOnlyVolumes(VmCell cell) {
        List<MountSpec> own = cell.record().resolved().mounts();
        if (cell.record().origin() != null
                || own.stream().noneMatch(mount -> mount instanceof MountSpec.Volume && mount.readOnly())
                || !cell.record().resolved().hasWorkload()) {
            return;
        }
        filling.run(() -> {
            List<MountSpec> writable = own.stream()
                    .map(mount -> mounts.awaitsFilling(mount) ? mount.withReadOnly(false) : mount)
                    .toList();
            if (!writable.equals(own)) {
                try (MaintenanceBoot boot = bootForMaintenance(cell, writable)) {
                    boot.flush();
                }
            }
        });
    }

    static void populate(VmCell cell, Recipe recipe) {
        Disk disk = recipe.source().populate(cell.folder());
        cell.intend(record -> record.withDisk(disk), false);
        Trace.mark("link the snapshot, make the disk");
    }

    static @Nullable Health initialHealth(VmCell cell) {
        return cell.record().resolved().health() == null ? null : Health.STARTING;
    }

    private CacheKeys keysOf(VmCell cell, Plan plan) {
        VmRecord vm = cell.record();
        return new CacheKeys(
                vm,
                plan,
                backends.storageFor(vm.resolved().backends()).newDiskBytes(),
                NetworkPlanner.interfaceCount(networks.modeOf(vm), vm.resolved().network()),
                new ImageFiles(cell.folder()).isStacked());
    }

    /** A spare that has died while it waited costs its VM only time. */
    private Optional<Run> tryFrom(@Nullable SpareVm spare, OutputLog log, @Nullable Health health) {
        if (spare == null) {
            return Optional.empty();
        }
        try {
            return Optional.of(steps.startFrom(spare, log, health));
        } catch (StartSteps.Unrestorable e) {
            LOG.log(Level.WARNING, "starting " + spare.cell.record().name() + " afresh: " + e.getMessage());
            VmFolder.dropMachine(spare.cell);
            return Optional.empty();
        }
    }

    /** Empty if this VM may not, or cannot, be restored from the cache. */
    private Optional<MemorySource> memoryForCache(Plan plan, VmCell cell) {
        ResolvedSpec resolved = cell.record().resolved();
        if (resolved.lifecycle().caching() == VmSpec.Caching.NONE
                || !backends.settings().cache()) {
            return Optional.empty();
        }
        try {
            return Optional.of(backends.memoryFor(
                    plan.engine(),
                    resolved.machine().memory(),
                    cell.record().plugged().devices().isEmpty() ? VmSpec.Backends.AUTO : Leases.MEMORY_MODE));
        } catch (RametException e) {
            return Optional.empty();
        }
    }
}
