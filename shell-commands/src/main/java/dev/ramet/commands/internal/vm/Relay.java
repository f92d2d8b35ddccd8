package dev.ramet.commands.internal.vm;

import dev.ramet.api.Trace;
import dev.ramet.api.client.Client;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.api.vm.Vm;
import dev.ramet.commands.internal.verb.Invocation;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Joins a command in a VM to the client's streams, terminal and signals.
 *
 * @param resumeOptions for {@link Reattach}, should the daemon restart
 * @param stopSignal what the command gets when the client gets SIGTERM
 */
public record Relay(Attachment attachment, List<String> resumeOptions, int stopSignal) implements Client.Listener {
    Relay(Attachment attachment, List<String> resumeOptions) {
        this(attachment, resumeOptions, Signals.TERM);
    }

    /** For a client that stands for a container, whose runtime does not know the workload's own stop signal. */
    public static Relay stoppingWith(int stopSignal, Attachment attachment) {
        return new Relay(attachment, List.of("--stop-signal=" + stopSignal), stopSignal);
    }

    public Relay(Attachment attachment) {
        this(attachment, List.of());
    }

    static Set<Client.Mode> modes(ProcessSpec process) {
        Set<Client.Mode> modes = EnumSet.noneOf(Client.Mode.class);
        if (process.input()) {
            modes.add(Client.Mode.INPUT);
        }
        if (process.input() && process.terminal() != null) {
            modes.add(Client.Mode.RAW);
        }
        return modes;
    }

    static void copy(OutputReader reader, Client client) {
        for (Optional<Output> output = reader.next(); output.isPresent(); output = reader.next()) {
            client.write(output.get());
        }
    }

    /** Returns once the command has ended and all its output is with the client. */
    public void run(Vm vm, Set<Client.Mode> modes, Invocation invocation) {
        relay(
                modes,
                invocation,
                () -> invocation
                        .client()
                        .resumeWith(Stream.of(
                                        List.of("reattach"),
                                        resumeOptions,
                                        List.of(vm.info().id(), attachment.token()),
                                        modes.stream().map(Enum::name).toList())
                                .flatMap(List::stream)
                                .toList()));
    }

    /** The same for a command that ends with the daemon. */
    public void run(ProcessSpec process, Invocation invocation) {
        relay(modes(process), invocation, () -> {});
    }

    private void relay(Set<Client.Mode> modes, Invocation invocation, Runnable offerResumption) {
        Client client = invocation.client();
        try {
            offerResumption.run();
            client.listen(modes, this);
            copy(attachment, client);
            int status = attachment.exitStatus();
            Trace.mark("run the command to its end");
            invocation.exitWith(status);
            client.reportStatus(status);
        } finally {
            if (client.isLeaving()) {
                attachment.release();
            } else {
                attachment.close();
                // An error message needs the terminal as it was.
                client.listen(Set.of(), this);
            }
        }
    }

    @Override
    public void input(long offset, byte[] bytes) {
        attachment.write(offset, bytes);
    }

    @Override
    public void inputEnded() {
        attachment.closeInput();
    }

    @Override
    public void resized(TerminalSize size) {
        attachment.resize(size);
    }

    @Override
    public void signalled(int signal) {
        attachment.signal(signal == Signals.TERM ? stopSignal : signal);
    }
}
