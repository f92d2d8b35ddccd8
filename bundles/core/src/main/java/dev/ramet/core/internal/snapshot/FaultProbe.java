package dev.ramet.core.internal.snapshot;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.memory.CloneMemory;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.memory.SnapshotMemory;
import dev.ramet.core.internal.model.Names;
import dev.ramet.support.HostTool;
import dev.ramet.support.Timeouts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;

/** Times page faults with {@code fault-probe}, a stand-in for a clone that needs no guest. */
record FaultProbe(Home home, Path folder, Path memory) {
    Duration withMinimalHandler(boolean allAtOnce) {
        return run(allAtOnce, "own");
    }

    /** The snapshot is given an id of its own, so that no working set is replayed. */
    Duration servedBy(MemorySource source, boolean allAtOnce) {
        CompletableFuture<Duration> probe =
                CompletableFuture.supplyAsync(() -> run(allAtOnce, "served"), Thread::startVirtualThread);
        while (!probe.isDone() && !Files.exists(folder.resolve(CloneMemory.HANDSHAKE_SOCKET))) {
            LockSupport.parkNanos(1_000_000);
        }
        try {
            if (!probe.isDone()) {
                source.serve(new CloneMemory(
                        folder, new SnapshotMemory(Names.newId(), "fault-probe", memory, folder.resolve("absent"))));
            }
            return probe.join();
        } catch (CompletionException e) {
            throw new RametException(String.valueOf(requireNonNull(e.getCause()).getMessage()), e);
        }
    }

    private Duration run(boolean allAtOnce, String handler) {
        HostTool tool = new HostTool(home.libexec().resolve("fault-probe").toString(), "ramet");
        ProcessBuilder command = tool.command(allAtOnce ? "copy" : "faults", handler, memory.toString())
                .directory(folder.toFile());
        return Duration.ofNanos(Long.parseLong(tool.run(command, Timeouts.seconds(60))));
    }
}
