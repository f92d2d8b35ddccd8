package dev.ramet.commands.internal.snapshot;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import dev.ramet.api.memory.PageServerInfo;
import dev.ramet.api.snapshot.CloneSpec;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Values;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.commands.internal.vm.HeldWorkload;
import dev.ramet.commands.internal.vm.Relay;
import dev.ramet.support.Timeouts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = "Run one clone in the foreground, and remove it afterwards.",
        footer = {
            "  ramet snapshot run --snapshot warm -p 5432:5432",
            "  ramet snapshot run --snapshot warm --exec 'psql -U postgres -l'"
        })
public final class SnapshotRun implements Verb {
    @Option(names = "--snapshot", paramLabel = "TAG", description = "The snapshot.")
    private @Nullable String tag;

    @Option(
            names = "--pid",
            paramLabel = "SERVE_PID",
            description = "Or the one that this \"snapshot serve\" keeps, in its mode.")
    private @Nullable Long pid;

    @Option(names = "--name", paramLabel = "NAME", description = "The clone's name.")
    private @Nullable String name;

    @Option(
            names = {"-p", "--publish"},
            paramLabel = "SPEC",
            split = ",",
            description = "Publish another port, or one of the snapshot's elsewhere.")
    private List<String> ports = new ArrayList<>();

    @Option(
            names = "--own-address",
            description = "Publish on a loopback address of its own, so that many VMs can use one port.")
    private boolean ownAddress;

    @Option(names = "--gpu", paramLabel = "ADDR", description = "Lease this GPU, or with auto any.")
    private List<String> gpus = new ArrayList<>();

    @Option(
            names = "--exec",
            paramLabel = "CMD",
            description = "Run this in the clone, with its shell or as a JSON array, and end with its status.")
    private @Nullable String command;

    @Override
    public @Nullable Object call(Invocation invocation) {
        if ((tag == null) == (pid == null)) {
            throw RametException.invalid("give either --snapshot or --pid");
        }
        Snapshots snapshots = invocation.services().snapshots();
        Optional<PageServerInfo> server = Optional.ofNullable(pid).map(wanted -> serverOf(snapshots, wanted));
        CloneSpec spec = CloneSpec.of(1, server.map(PageServerInfo::mode).orElse(VmSpec.Backends.AUTO))
                .withName(name)
                .withPorts(Values.ports(ports, invocation))
                .withGpus(gpus)
                .withOwnAddress(ownAddress);
        Snapshots.Attached clone = snapshots.cloneAttached(
                server.map(PageServerInfo::snapshot).orElseGet(() -> requireNonNull(tag)), spec);
        if (command == null) {
            new Relay(clone.workload()).run(clone.vm(), Set.of(Client.Mode.SIGNALS), invocation);
            return null;
        }
        try (HeldWorkload held = new HeldWorkload(clone.workload(), invocation.client())) {
            held.relay(
                    clone.vm().exec(ProcessSpec.of(Values.command(command)), Vm.Place.CONTAINER),
                    clone.vm(),
                    invocation);
            return null;
        }
    }

    /** A server that was started a moment ago, in the background, may not be there yet. */
    private static PageServerInfo serverOf(Snapshots snapshots, long pid) {
        long deadline = System.nanoTime() + Timeouts.seconds(3).toNanos();
        while (true) {
            Optional<PageServerInfo> found = snapshots.servers().stream()
                    .filter(server -> Objects.equals(server.pid(), pid))
                    .findFirst();
            if (found.isPresent()
                    || System.nanoTime() > deadline
                    || ProcessHandle.of(pid).isEmpty()) {
                return found.orElseThrow(() -> RametException.notFound(
                        "no page server has the pid " + pid + "; \"ramet snapshot servers\" lists them"));
            }
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
    }
}
