package dev.ramet.commands.internal.vm;

import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.TraceOption;
import dev.ramet.commands.internal.verb.Verb;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Run a command in a running VM.", footer = "  ramet exec -it db psql -U postgres")
public final class Exec implements Verb {
    @Mixin
    private ProcessOptions options = new ProcessOptions();

    @Option(
            names = {"-d", "--detach"},
            description = "Leave it running in the background, with no streams.")
    private boolean detach;

    @Option(names = "--vm", description = "Run outside the container, whose files are under /container.")
    private boolean outside;

    @Mixin
    private VmOptions target = new VmOptions();

    @Mixin
    @SuppressWarnings("unused") // The dispatcher reads it.
    private TraceOption trace = new TraceOption();

    @Parameters(paramLabel = "VM [--] CMD...", hideParamSyntax = true, description = "A name or id, and the command.")
    private List<String> arguments = new ArrayList<>();

    @Override
    public @Nullable Object call(Invocation invocation) {
        List<String> words = target.all(invocation.services().vms(), arguments);
        Vm vm = invocation.services().vms().get(words.getFirst());
        ProcessSpec process = options.toSpec(words.subList(words.indexOf("--") == 1 ? 2 : 1, words.size()), invocation);
        Vm.Place place = outside ? Vm.Place.VM : Vm.Place.CONTAINER;
        if (detach) {
            vm.execDetached(process, place);
        } else {
            new Relay(vm.exec(process, place)).run(vm, Relay.modes(process), invocation);
        }
        return null;
    }
}
