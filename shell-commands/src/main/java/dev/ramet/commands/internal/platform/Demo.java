package dev.ramet.commands.internal.platform;

import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.CloneSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Rendering;
import dev.ramet.commands.internal.verb.Services;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.Captured;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

@Command(description = "Boot BusyBox, snapshot it, start clones, and print the times.", footer = "  ramet demo")
public final class Demo implements Verb {
    private static final int CLONES = 4;
    private static final int MAX_OUTPUT_BYTES = 4096;
    private static final String REPORT = "echo \"I am $(hostname), and /note says: $(cat /note)\"";

    @Override
    public String call(Invocation invocation) {
        Services services = invocation.services();

        services.host().setUp(VmSpec.Backends.AUTO, VmSpec.Backends.AUTO, invocation.caller());
        VmSpec spec = VmSpec.of("builtin/busybox", ProcessSpec.of(List.of("sleep", "3600")))
                .withLifecycle(VmSpec.Lifecycle.DEFAULTS.withCaching(VmSpec.Caching.NONE));
        try (Undo afterwards = new Undo()) {
            Vm source = services.vms().create(spec, invocation.caller());
            afterwards.add(() -> source.forceRemove(Duration.ZERO));
            timed("boot builtin/busybox", invocation, () -> {
                source.start(invocation.progress());
                return source;
            });
            shell(source, "echo 'written before the snapshot' > /note");
            String snapshot = timed(
                            "snapshot", invocation, () -> services.snapshots().create(source, null))
                    .name();
            afterwards.add(() -> services.snapshots().remove(snapshot, true));
            List<Vm> clones = new ArrayList<>();
            for (int number = 1; number <= CLONES; number++) {
                Vm clone = timed(
                                "clone " + number,
                                invocation,
                                () -> services.snapshots().clone(snapshot, CloneSpec.of(1)))
                        .getFirst();
                afterwards.add(() -> clone.forceRemove(Duration.ZERO));
                clones.add(clone);
            }
            shell(clones.getFirst(), "echo 'changed in the first clone only' > /note");
            VmInfo info = source.info();
            return clones.stream().map(clone -> shell(clone, REPORT)).collect(Collectors.joining("", "\n", "\n"))
                    + "These VMs ran on %s (%s, network %s), and are removed. Try: ramet run --rm -it builtin/busybox"
                            .formatted(info.hypervisor(), Rendering.word(info.accelerator()), info.network());
        }
    }

    private static <T> T timed(String step, Invocation invocation, Supplier<T> work) {
        long began = System.nanoTime();
        T result = work.get();
        String line = "%-22s%6d ms%n"
                .formatted(step, Duration.ofNanos(System.nanoTime() - began).toMillis());
        invocation.print(line);
        return result;
    }

    private static String shell(Vm vm, String script) {
        ProcessSpec process = ProcessSpec.of(List.of("sh", "-c", script));
        Captured end = Captured.of(
                () -> vm.exec(process, Vm.Place.CONTAINER), new byte[0], Timeouts.seconds(60), MAX_OUTPUT_BYTES);
        if (end.exitCode() != 0) {
            throw new RametException("a command failed in " + vm.info().name() + ": " + end.stderr());
        }
        return end.stdout();
    }
}
