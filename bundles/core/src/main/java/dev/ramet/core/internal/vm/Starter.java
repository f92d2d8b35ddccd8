package dev.ramet.core.internal.vm;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.Trace;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmInfo.Health;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.device.GpuPlan;
import dev.ramet.core.internal.device.Leases;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.host.BootProbe;
import dev.ramet.core.internal.host.Engine;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestChannel;
import dev.ramet.core.internal.link.Offsets;
import dev.ramet.core.internal.log.OutputLog;
import dev.ramet.core.internal.volume.Drives;
import dev.ramet.support.Undo;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Chooses how a VM comes up: from a spare, from a snapshot, by a cold boot, or as an earlier daemon left it. */
record Starter(
        StartSteps steps,
        Backends backends,
        BootProbe probe,
        StartCache cache,
        SpareMaker maker,
        RunPools pools,
        Leases leases,
        Function<VmRecord, Recipe> recipes,
        CloneClock clock,
        AnonymousVolumes anonymousVolumes) {
    private static final Logger LOG = System.getLogger(Starter.class.getName());

    /** What a cold boot would use. The driver disk is null if the VM needs none, or keeps the one that it has. */
    record Plan(Guest guest, Engine engine, @Nullable Path driver) {
        VmState.Boot planned(@Nullable String memoryMode) {
            return VmState.Boot.planned(
                    engine.accelerator(), engine.hypervisor().version(), guest.digest(), memoryMode);
        }
    }

    Guest guest(Blueprint blueprint, Path folder, Progress progress) {
        return CarriedGuest.in(folder)
                .orElseGet(() -> backends.profileFor(blueprint.backends()).prepare(progress));
    }

    @Nullable
    Path driver(@Nullable GpuPlan gpus, Guest guest, Progress progress) {
        return gpus == null ? null : leases.driver(gpus.provider(), guest, progress);
    }

    Run start(VmCell cell, OutputLog log, @Nullable SpareVm spare, Progress progress) {
        Visit.fillReadOnlyVolumes(cell, this);
        // A start that fails changes the status, and it is the one before that tells a new VM.
        boolean isNew =
                cell.state().status() == VmInfo.Status.CREATED && cell.record().origin() == null;
        return tryFrom(spare, log, initialHealth(cell)).orElseGet(() -> {
            Blueprint blueprint = cell.record().blueprint();
            Guest guest = guest(blueprint, cell.folder(), progress);
            Plan plan = new Plan(
                    guest,
                    probe.choose(backends.hypervisorsFor(blueprint.backends(), blueprint.resources()), guest, progress),
                    CarriedGuest.in(cell.folder()).isPresent()
                                    && Files.exists(cell.folder().resolve(Drives.DRIVER_FILE))
                            ? null
                            : driver(blueprint.gpus(), guest, progress));
            Optional<MemorySource> memory = isNew ? memoryForCache(plan, cell) : Optional.empty();
            return memory.isPresent()
                    ? new FirstStart(this, cell, log, plan, memory.get()).start()
                    : boot(cell, log, plan);
        });
    }

    Run boot(VmCell cell, OutputLog log, Plan plan) {
        if (cell.state().disk().layers().isEmpty()) {
            VmFolder.dropMachine(cell);
            steps.giveDisk(cell, plan.engine().hypervisor());
        }
        new Drives(cell.folder(), List.of()).placeFixed(plan.guest(), plan.driver());
        return steps.start(cell, log, plan.planned(null), initialHealth(cell), steps.bootOf(plan));
    }

    Run restore(VmCell cell, OutputLog log, @Nullable SpareVm spare, Recipe recipe) {
        return tryFrom(spare, log, recipe.health()).orElseGet(() -> {
            if (cell.state().disk().layers().isEmpty()) {
                furnish(cell, recipe);
            }
            return steps.start(cell, log, recipe.planned(), recipe.health(), recipe.way(cell.folder()));
        });
    }

    /** For a clone that was made apart from its start. An earlier try may have left a machine behind. */
    Run restoreLate(VmCell cell, OutputLog log, @Nullable SpareVm spare) {
        long began = System.nanoTime();
        try (Undo undo = new Undo()) {
            undo.add(() -> Optional.ofNullable(spare).ifPresent(SpareVm::end));
            Recipe recipe = recipes.apply(cell.record());
            undo.keep();
            if (spare == null) {
                VmFolder.dropMachine(cell);
            }
            Run run = restore(cell, log, spare, recipe);
            clock.note(began);
            return run;
        }
    }

    Run adopt(VmCell cell, Keeper keeper, OutputLog log) {
        Offsets logged = log.open();
        steps.networks.guard(cell, keeper);
        Agent agent = steps.connect(cell, keeper);
        steps.mounts.shares().adopt(cell.folder(), cell.record().blueprint().mounts(), agent);
        return Run.resumed(keeper, agent, agent.attach(GuestChannel.MAIN, logged));
    }

    static void furnish(VmCell cell, Recipe recipe) {
        Disk disk = recipe.source().furnish(cell.folder());
        cell.intend(state -> state.with(disk), false);
        Trace.mark("link the snapshot, make the disk");
    }

    static @Nullable Health initialHealth(VmCell cell) {
        return cell.record().blueprint().health() == null ? null : Health.STARTING;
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
        Blueprint blueprint = cell.record().blueprint();
        if (blueprint.caching() == VmSpec.Caching.NONE || !backends.settings().cache()) {
            return Optional.empty();
        }
        try {
            return Optional.of(backends.memoryFor(
                    plan.engine(),
                    blueprint.memory(),
                    cell.state().plugged().devices().isEmpty() ? VmSpec.Backends.AUTO : Leases.MEMORY_MODE));
        } catch (RametException e) {
            return Optional.empty();
        }
    }
}
