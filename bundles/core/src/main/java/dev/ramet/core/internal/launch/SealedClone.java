package dev.ramet.core.internal.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.storage.Disk;
import dev.ramet.core.internal.confinement.ServedDisks;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.keeper.KeeperLauncher;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestCommand;
import dev.ramet.core.internal.link.GuestStreams;
import dev.ramet.core.internal.model.Offsets;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.Wiring;
import dev.ramet.core.internal.network.NetworkPlanner;
import dev.ramet.core.internal.network.SealedWiring;
import dev.ramet.core.internal.scrub.KernelReport;
import dev.ramet.core.internal.volume.Shares;
import dev.ramet.support.GuestKit;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A restore in which only the kernel and the agent run, so that the guest can be tidied and saved again. It keeps its
 * source's identity, its workload stays frozen, and it reaches neither a network nor a shared folder.
 */
public final class SealedClone {
    private static final String TOOL = "guest-scrub";
    private static final String TOOL_FOLDER = "/run";

    /** Values of Linux's {@code drop_caches}. */
    private static final String DROP_NAMES = "2";

    private static final String DROP_NAMES_AND_PAGES = "3";

    private final Home home;
    private final StartSteps steps;
    private final Recipe recipe;
    private final VmCell cell;
    private final Keeper keeper;
    private final Agent agent;

    SealedClone(
            Home home,
            SpareMaker maker,
            StartSteps steps,
            NetworkPlanner planner,
            KeeperLauncher launcher,
            Recipe recipe,
            Undo cleanUp) {
        this.home = home;
        this.steps = steps;
        this.recipe = recipe;
        cell = maker.newCell(recipe.resolved(), List.of(), recipe.planned(), cleanUp);
        Starter.populate(cell, recipe);
        NetworkMode mode =
                planner.choose(recipe.resolved().backends().network(), NetworkSpec.PLAIN, List.of(), Progress.SILENT);
        Wiring wiring = SealedWiring.of(
                mode, NetworkPlanner.interfaceCount(mode, recipe.resolved().network()));
        cell.launch(recipe.planned().connected(wiring, Offsets.START), null);
        StartMethod way = recipe.startMethod(cell.folder());
        keeper = launcher.launch(
                spec().with(wiring.hardware()),
                steps.hypervisor(cell).diskFormats(),
                List.of(),
                way::describe,
                List.of(),
                wiring,
                Optional.of(steps.guestTimeout()).filter(_ -> way.isServed()),
                Keeper.Role.SPARE);
        cleanUp.add(keeper::killAndWait);
        way.load(spec(), keeper.vmmPid());
        agent = steps.connect(cell, keeper);
        cleanUp.add(agent.link());
        keeper.awaitReady(agent.timeout());
    }

    public Path folder() {
        return cell.folder();
    }

    public Disk disk() {
        return cell.record().disk();
    }

    /** Has the guest let go of all that it no longer needs, and leaves it paused, with its disks frozen. */
    public KernelReport tidy() throws IOException {
        agent.forget();
        // The tool comes from the host, since the guest may be older than it.
        try (GuestStreams guest = new GuestStreams(agent.unpackUnfrozen(TOOL_FOLDER))) {
            try (OutputStream archive = guest.input()) {
                Files.copy(new GuestKit(home, recipe.resolved().machine().guestArchitecture()).scrubber(), archive);
            }
            guest.finish();
        }
        agent.freezeDisk();
        // The page cache keeps clones warm, but that of a shared folder can have files that are gone.
        boolean hasShares = Shares.anyIn(recipe.resolved().mounts());
        List<String> command = Stream.concat(
                        Stream.of(TOOL_FOLDER + "/" + TOOL, hasShares ? DROP_NAMES_AND_PAGES : DROP_NAMES),
                        KernelReport.SYMBOLS.stream())
                .toList();
        byte[] printed = GuestCommand.finish(
                agent.execUnfrozen(command),
                "tidying the guest",
                agent.timeout().multipliedBy(5));
        steps.machine(cell, keeper).pause();
        ServedDisks.flush(cell.folder());
        return new KernelReport(new String(printed, ISO_8859_1));
    }

    /** Writes its memory and devices as a snapshot has them. */
    public void save(Path target) {
        recipe.hypervisor().save(spec(), keeper.vmmPid(), target);
    }

    private MachineSpec spec() {
        return cell.record().machine(cell.folder());
    }
}
