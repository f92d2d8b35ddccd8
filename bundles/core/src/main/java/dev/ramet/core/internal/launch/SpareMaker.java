package dev.ramet.core.internal.launch;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo.Health;
import dev.ramet.core.internal.health.HealthChecks;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.model.Boot;
import dev.ramet.core.internal.model.Drives;
import dev.ramet.core.internal.model.ImageFiles;
import dev.ramet.core.internal.model.Names;
import dev.ramet.core.internal.model.Offsets;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.core.internal.model.SpecResolver;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.core.internal.volume.Mounts;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Makes VMs that belong to no one yet. Each is left whole or not at all. */
@Component(service = SpareMaker.class)
public final class SpareMaker {

    private static final ProcessSpec REHEARSAL = ProcessSpec.of(List.of("rehearsal"));

    private final Path root;
    private final StartSteps steps;
    private final Mounts mounts;

    @Activate
    public SpareMaker(@Reference Home home, @Reference StartSteps steps, @Reference Mounts mounts) {
        this.steps = steps;
        this.mounts = mounts;
        root = VmFolder.rootIn(home);
    }

    /** Huge pages, GPUs, a fixed host port and an address on a named network are too scarce to be taken on a guess. */
    public static boolean mayMakeUnasked(ResolvedSpec resolved, List<PublishedPort> ports) {
        return !resolved.machine().memory().hugePages()
                && !resolved.wantsGpus()
                && resolved.network().joins().isEmpty()
                && ports.stream().allMatch(port -> port.hostPort() == 0);
    }

    /** A VMM with its disk and network, which has loaded nothing. */
    public SpareVm vmm(Recipe recipe, List<PublishedPort> ports) {
        return make(recipe, ports, false, (cell, spawned, _) -> {
            spawned.keeper().awaitReady(steps.guestTimeout());
            return null;
        });
    }

    /**
     * The same, to wait for a snapshot's next clone. A guest takes as long to change its IPv6 address as to be restored, so
     * a routed one does that ahead, unless its memory would have to be copied.
     */
    public SpareVm waitingVmm(Recipe recipe, List<PublishedPort> ports, boolean lowPriority) {
        return make(recipe, ports, lowPriority, (cell, spawned, undo) -> {
            spawned.keeper().awaitReady(steps.guestTimeout());
            if (!spawned.wiring().isRouted() || recipe.memory().backing() != MemoryBacking.PrivateFile.class) {
                return null;
            }
            Agent agent = steps.wake(cell, spawned, undo, guest -> guest.readdress(spawned.wiring()));
            steps.machine(cell, spawned.keeper()).pause();
            return agent;
        });
    }

    /** A clone in which the command, or if that is empty the health check, has run. */
    public SpareVm warmClone(Recipe recipe, List<PublishedPort> ports, List<String> command, boolean lowPriority) {
        return make(recipe, ports, lowPriority, (cell, spawned, undo) -> {
            Agent agent = steps.wake(cell, spawned, undo);
            Function<List<String>, ProcessSpec> inContainer =
                    arguments -> SpecResolver.exec(cell.record(), ProcessSpec.of(arguments), Vm.Place.CONTAINER);
            agent.rehearseExec(inContainer.apply(REHEARSAL.arguments()));
            HealthSpec health = recipe.resolved().health();
            if (!command.isEmpty()) {
                HealthChecks.runOnce(agent, inContainer.apply(command)).ifPresent(problem -> {
                    throw new RametException("the warm command failed with " + problem);
                });
            } else if (health != null) {
                // Its verdict is left to the monitor that watches the clone once it is taken.
                HealthChecks.checkOnce(health, agent, inContainer);
            }
            return park(cell, spawned, agent);
        });
    }

    /** A guest with its image mounted and its container made. Nothing of the image has run. */
    SpareVm awaitingCommand(Recipe recipe, List<PublishedPort> ports, boolean mountAhead, boolean lowPriority) {
        return make(recipe, ports, lowPriority, awaitCommand(mountAhead));
    }

    /** The same by a cold boot, for an engine that needs no cached one. */
    SpareVm bootedAwaitingCommand(
            ResolvedSpec resolved,
            Starter.Plan plan,
            Consumer<Path> files,
            List<PublishedPort> ports,
            boolean lowPriority) {
        Beginning boot = cell -> {
            files.accept(cell.folder());
            steps.giveDisk(cell, plan.engine().hypervisor());
            return steps.bootOf(plan);
        };
        return make(new Outline(resolved, plan.planned(null), null, boot), ports, lowPriority, awaitCommand(false));
    }

    private Preparation awaitCommand(boolean mountAhead) {
        return (cell, spawned, undo) -> {
            Agent agent = steps.wake(cell, spawned, undo);
            agent.mountImage(cell.folder());
            agent.prepareContainer(false);
            agent.rehearseWorkload(SpecResolver.exec(cell.record(), REHEARSAL, Vm.Place.CONTAINER));
            agent.prepareContainer(false);
            if (mountAhead) {
                mounts.attach(cell.folder(), cell.record().resolved(), true, agent);
            }
            return park(cell, spawned, agent);
        };
    }

    /** Boots a guest with no image, and has it stored. */
    void bootForCache(ResolvedSpec shape, boolean stacked, Starter.Plan plan, StartCache.Claim claim) {
        steps.withHugePages(shape, () -> {
            bootAndStore(shape, stacked, plan, claim);
            return true;
        });
    }

    private void bootAndStore(ResolvedSpec shape, boolean stacked, Starter.Plan plan, StartCache.Claim claim) {
        try (Undo undo = new Undo()) {
            VmCell cell = newCell(shape, List.of(), plan.planned(null), undo);
            Drives drives = new Drives(cell.folder(), shape.mounts());
            drives.placeFixed(plan.guest(), plan.driver());
            List<Path> placeholders = Stream.concat(
                            ImageFiles.names(stacked).stream().map(cell.folder()::resolve),
                            drives.numbers().mapToObj(drives::base))
                    .toList();
            for (Path placeholder : placeholders) {
                SparseFiles.create(placeholder, Drives.PLACEHOLDER_BYTES).close();
            }
            steps.giveDisk(cell, plan.engine().hypervisor());
            StartSteps.Spawned spawned = steps.spawn(
                    cell, plan.planned(null), null, Offsets.START, steps.bootOf(plan), Keeper.Role.SPARE, undo, undo);
            Agent agent = steps.wake(cell, spawned, undo);
            // Backup tools would read every byte of them.
            for (Path file : placeholders) {
                try (FileChannel placeholder = FileChannel.open(file, StandardOpenOption.WRITE)) {
                    placeholder.truncate(SparseFiles.PAGE_BYTES);
                }
            }
            claim.store(new RunningVm(cell, spawned.keeper(), agent));
        } catch (IOException e) {
            throw RametException.cannot("make a placeholder for the image", e);
        }
    }

    private interface Preparation {
        @Nullable
        Agent prepare(VmCell cell, StartSteps.Spawned spawned, Undo undo);
    }

    /** Gives a spare's folder its files and its disk. */
    private interface Beginning {
        StartMethod prepare(VmCell cell);
    }

    private record Outline(
            ResolvedSpec resolved, Boot planned, @Nullable Health health, Beginning beginning) {}

    private SpareVm make(Recipe recipe, List<PublishedPort> ports, boolean lowPriority, Preparation preparation) {
        Beginning restore = cell -> {
            Starter.populate(cell, recipe);
            return recipe.startMethod(cell.folder());
        };
        return make(
                new Outline(recipe.resolved(), recipe.planned(), recipe.health(), restore),
                ports,
                lowPriority,
                preparation);
    }

    private SpareVm make(Outline outline, List<PublishedPort> ports, boolean lowPriority, Preparation preparation) {
        return steps.withHugePages(outline.resolved(), () -> {
            try (Undo reservations = new Undo();
                    Undo undo = new Undo()) {
                VmCell cell = newCell(outline.resolved(), ports, outline.planned(), undo);
                StartMethod way = outline.beginning().prepare(cell);
                HostFolders folders = HostFolders.of(cell);
                StartSteps.Spawned spawned = steps.spawn(
                        cell,
                        outline.planned(),
                        outline.health(),
                        Offsets.START,
                        way,
                        lowPriority ? Keeper.Role.SPARE_AT_LOW_PRIORITY : Keeper.Role.SPARE,
                        reservations,
                        undo);
                Agent warmed = preparation.prepare(cell, spawned, undo);
                spawned.keeper().restorePriority();
                undo.keep();
                return new SpareVm(cell, spawned, warmed, folders);
            }
        });
    }

    /** It is first renewed as it will be when it is taken, so that this path is hot too. */
    private Agent park(VmCell cell, StartSteps.Spawned spawned, Agent agent) {
        agent.freeze();
        agent.renew(spawned.identity(cell));
        agent.freeze();
        steps.machine(cell, spawned.keeper()).pause();
        return agent;
    }

    VmCell newCell(ResolvedSpec resolved, List<PublishedPort> ports, Boot planned, Undo undo) {
        String id = Names.newId();
        Path folder = root.resolve(id);
        undo.add(() -> VmFolder.sweep(folder));
        try {
            Files.createDirectory(folder);
        } catch (IOException e) {
            throw RametException.cannot("make a VM ahead", e);
        }
        return VmCell.unstored(
                folder,
                VmRecord.of(
                        id,
                        "spare",
                        resolved.change(
                                spec -> spec.withName("").withHostname("").withPorts(ports)),
                        planned));
    }
}
