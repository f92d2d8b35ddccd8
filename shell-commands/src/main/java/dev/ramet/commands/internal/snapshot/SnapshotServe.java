package dev.ramet.commands.internal.snapshot;

import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import dev.ramet.api.memory.PageServers;
import dev.ramet.api.memory.ServeOptions;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Values;
import dev.ramet.commands.internal.verb.Verb;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Keep a snapshot's page server warm, with options, until this command is ended.",
        footer = "  ramet snapshot serve warm --uffd-fault-around 64k & ramet snapshot run --pid $!")
public final class SnapshotServe implements Verb {
    private static final Duration POLL = Duration.ofMillis(200);

    enum UffdMode {
        COPY,
        MINOR
    }

    enum Switch {
        ON,
        OFF
    }

    @Option(
            names = "--uffd-mode",
            paramLabel = "copy|minor",
            description = "For lazy clones (default), or for shared ones.")
    private UffdMode mode = UffdMode.COPY;

    @Option(
            names = "--uffd-prefetch",
            paramLabel = "on|off",
            description = "Record and replay the working set (default: on).")
    private Switch prefetch = Switch.ON;

    @Option(
            names = "--uffd-fault-around",
            paramLabel = "BYTES",
            converter = Values.Bytes.class,
            description = "Fill this aligned block after each fault (default: 0).")
    private long faultAround = ServeOptions.DEFAULTS.faultAroundBytes();

    @Option(names = "--uffd-replay-threads", paramLabel = "N", description = "Threads for each replay (default: 2).")
    private int threads = ServeOptions.DEFAULTS.replayThreads();

    @Option(
            names = "--uffd-prefetch-record-window",
            paramLabel = "SECS",
            converter = Values.Seconds.class,
            description = "How long a new clone's faults are recorded (default: 30).")
    private Duration window = ServeOptions.DEFAULTS.recordWindow();

    @Parameters(paramLabel = "TAG", description = "The snapshot.")
    private String tag = "";

    /** Its client takes it up again after a restart of the daemon, and it outwaits a change of the server's bundle. */
    @Override
    public @Nullable Object call(Invocation invocation) {
        ServeOptions options =
                new ServeOptions(mode == UffdMode.MINOR, prefetch == Switch.ON, faultAround, threads, window);
        Snapshots snapshots = invocation.services().snapshots();
        Client client = invocation.client();
        PageServers.Hold hold = snapshots.serve(tag, options, client.pid());
        try {
            client.resumeWith(List.of(
                    "snapshot",
                    "serve",
                    "--log-level=warn",
                    "--uffd-mode=" + mode,
                    "--uffd-prefetch=" + prefetch,
                    "--uffd-fault-around=" + faultAround,
                    "--uffd-replay-threads=" + threads,
                    "--uffd-prefetch-record-window=" + window.toMillis() + "ms",
                    tag));
            invocation.progress().notice("Serving " + tag + " as process " + client.pid());
            while (true) {
                Thread.sleep(POLL);
                snapshots.get(tag);
                hold = hold.isKept()
                        ? hold
                        : holdAgain(snapshots, options, client.pid()).orElse(hold);
            }
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        } finally {
            hold.close();
        }
    }

    private Optional<PageServers.Hold> holdAgain(Snapshots snapshots, ServeOptions options, long pid) {
        try {
            return Optional.of(snapshots.serve(tag, options, pid));
        } catch (RametException stillAway) {
            return Optional.empty();
        }
    }
}
