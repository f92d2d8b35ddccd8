package dev.ramet.commands.internal.vm;

import dev.ramet.api.Progress;
import dev.ramet.api.Trace;
import dev.ramet.api.client.Client;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.LeaseOptions;
import dev.ramet.commands.internal.verb.TraceOption;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.Terms;
import dev.ramet.support.Undo;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Run an image in a new VM.",
        footer = {
            "  ramet run --rm -it builtin/busybox sh",
            "  ramet run -d --name db -p 5432 --health-cmd 'pg_isready -h 127.0.0.1' --wait oci:./postgres"
        })
public final class Run implements Verb {
    @Option(
            names = {"-d", "--detach"},
            description = "Run in the background, and print the VM's id.")
    private boolean detach;

    @Option(names = "--rm", description = "Delete the VM when it exits.")
    private boolean remove;

    @Option(names = "--wait", description = "Run in the background, and return once the VM is healthy.")
    private boolean awaitHealth;

    @Mixin
    private RunOptions options = new RunOptions();

    @Mixin
    private LeaseOptions lease = new LeaseOptions();

    @Mixin
    @SuppressWarnings("unused") // The dispatcher reads it.
    private TraceOption trace = new TraceOption();

    @Override
    public @Nullable String call(Invocation invocation) {
        VmSpec spec = options.toSpec(remove, invocation);
        Term term = Terms.of(lease.toLease());
        Vm vm = invocation.services().vms().create(spec, invocation.caller());
        Trace.mark("create");
        Attachment attachment;
        try (OutputReader log = vm.logs(false)) {
            attachment = start(vm, term, invocation.progress());

            if (awaitHealth) {
                options.awaitHealthy(vm, log);
                Trace.mark("wait until healthy");
            }
        }
        if (attachment == null) {
            return vm.info().id();
        }
        relay(vm, attachment, invocation);
        return null;
    }

    static void relay(Vm vm, Attachment attachment, Invocation invocation) {
        Set<Client.Mode> modes = Relay.modes(vm.spec().workload().process());
        modes.add(Client.Mode.SIGNALS);
        new Relay(attachment).run(vm, modes, invocation);
        if (vm.info().outOfMemory()) {
            invocation
                    .client()
                    .notify("ramet: the workload was killed, since it ran out of its "
                            + vm.info().memoryMib() + " MiB of memory; -m gives more\n");
        } else if (vm.info().error() != null) {
            invocation.client().notify("ramet: " + vm.info().error() + "\n");
        }
    }

    private @Nullable Attachment start(Vm vm, Term term, Progress progress) {
        try (Undo undo = new Undo()) {
            undo.add(() -> vm.remove(true));
            if (term.isLimited()) {
                vm.setTerm(term);
            }
            Attachment attachment = null;
            if (detach || awaitHealth) {
                vm.start(progress);
            } else {
                attachment = vm.startAttached(progress);
            }
            undo.keep();
            return attachment;
        }
    }
}
