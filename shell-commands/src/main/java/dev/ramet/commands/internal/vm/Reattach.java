package dev.ramet.commands.internal.vm;

import dev.ramet.api.client.Client;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.Vm;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What a client sends by itself when the daemon has restarted under its {@code run} or {@code exec}. */
@Command(hidden = true, description = "Take up a command again.")
public final class Reattach implements Verb {
    @Parameters(index = "0")
    private String id = "";

    @Parameters(index = "1")
    private String token = "";

    @Parameters(index = "2..*")
    private Set<Client.Mode> modes = new HashSet<>();

    @Option(names = "--holding", description = "The token of the workload whose VM ends with the command.")
    private @Nullable String holding;

    @Option(names = "--stop-signal", description = "What the command gets in place of SIGTERM.")
    private int stopSignal = Signals.TERM;

    @Override
    public @Nullable Object call(Invocation invocation) {
        Client client = invocation.client();
        Vm vm = invocation.services().vms().get(id);
        Attachment attachment =
                vm.reattach(token, client.delivered(Output.Stream.STDOUT), client.delivered(Output.Stream.STDERR));
        if (modes.contains(Client.Mode.RAW)) {
            attachment.resize(client.terminalSize());
        }
        if (holding == null) {
            Relay.stoppingWith(stopSignal, attachment).run(vm, modes, invocation);
        } else {
            try (HeldWorkload held = new HeldWorkload(vm.reattach(holding, 0, 0), client)) {
                held.relay(attachment, vm, invocation);
            }
        }
        return null;
    }
}
