package dev.ramet.commands.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.Vm;
import dev.ramet.commands.internal.Invocation;
import dev.ramet.commands.internal.Verb;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Print a workload's output.", footer = "  ramet logs -f db")
public final class Logs implements Verb {
    @Option(
            names = {"-f", "--follow"},
            description = "Keep printing until the VM exits.")
    private boolean follow;

    @Option(names = "--console", description = "Print the guest kernel's console instead.")
    private boolean console;

    @Mixin
    private OneVm target = new OneVm();

    @Override
    public @Nullable String call(Invocation invocation) {
        Vm vm = target.find(invocation);
        if (console && follow) {
            throw new RametException("the console cannot be followed; drop -f");
        }
        if (console) {
            return vm.console();
        }
        try (OutputReader reader = vm.logs(follow)) {
            Relay.copy(reader, invocation.client());
        }
        return null;
    }
}
