package dev.ramet.commands.internal.snapshot;

import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.Vm;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.TraceOption;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.commands.internal.vm.RunOptions;
import dev.ramet.support.Undo;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Run an image until it is healthy, snapshot it, and remove the VM.",
        footer = "  ramet prepare --tag warm -p 5432 --health-cmd 'pg_isready -h 127.0.0.1' oci:./postgres")
public final class Prepare implements Verb {
    @Option(names = "--tag", paramLabel = "TAG", description = "The snapshot's name.")
    private @Nullable String tag;

    @Option(
            names = {"-d", "--detach", "--rm", "--wait"},
            hidden = true)
    @SuppressWarnings("unused") // Accepted, and changes nothing.
    private boolean impliedRunFlag;

    @Mixin
    private RunOptions options = new RunOptions();

    @Mixin
    @SuppressWarnings("unused") // The dispatcher reads it.
    private TraceOption trace = new TraceOption();

    @Override
    public String call(Invocation invocation) {
        Snapshots snapshots = invocation.services().snapshots();
        if (tag != null) {
            snapshots.requireFree(tag);
        }
        Vm vm = invocation.services().vms().create(options.toSpec(false, invocation), invocation.caller());
        try (Undo afterwards = new Undo();
                OutputReader log = vm.logs(false)) {
            afterwards.add(() -> vm.forceRemove(Duration.ZERO, true));
            vm.start(invocation.progress());
            options.awaitHealthy(vm, log);
            return snapshots.create(vm, tag).name();
        }
    }
}
