package dev.ramet.commands.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.Vm;
import dev.ramet.commands.internal.verb.Invocation;
import java.util.List;
import java.util.Set;

/** The workload of a VM that lives only as long as another command in it. It would wait for a reader, so its output is dropped. */
public record HeldWorkload(Attachment workload, Client client) implements AutoCloseable {
    public HeldWorkload {
        Thread.startVirtualThread(() -> discard(workload));
    }

    /** Runs the other command. After a restart of the daemon, the client takes up both. */
    public void relay(Attachment command, Vm vm, Invocation invocation) {
        new Relay(command, List.of("--holding", workload.token())).run(vm, Set.of(), invocation);
    }

    @Override
    public void close() {
        if (client.isLeaving()) {
            workload.release();
        } else {
            workload.close();
        }
    }

    private static void discard(OutputReader output) {
        try {
            while (output.next().isPresent()) {
                // The condition reads.
            }
        } catch (RametException ended) {
            // The VM has been removed.
        }
    }
}
