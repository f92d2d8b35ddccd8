package dev.ramet.core.internal.lifecycle;

import dev.ramet.api.vm.Follower;
import dev.ramet.api.vm.Output;
import dev.ramet.core.internal.launch.Run;
import dev.ramet.core.internal.link.ClientMarks;
import dev.ramet.core.internal.link.GuestChannel;
import dev.ramet.core.internal.log.OutputLog;
import dev.ramet.core.internal.model.VmCell;
import java.util.Optional;

/** A follower's output comes from the log, and its input goes to whichever run is current. */
record WorkloadFollower(OutputLog.Reader output, VmCell cell, Lifecycle lifecycle) implements Follower {
    @Override
    public Optional<Output> next() {
        return output.next();
    }

    @Override
    public void send(byte[] bytes) {
        workload().ifPresent(channel -> channel.append(bytes));
    }

    @Override
    public void closeInput() {
        workload().ifPresent(GuestChannel::closeInput);
    }

    @Override
    public void closeInputWithDaemon() {
        workload().ifPresent(_ -> new ClientMarks(cell.folder()).tieInputToDaemon());
    }

    @Override
    public void close() {
        output.close();
    }

    private Optional<GuestChannel> workload() {
        return cell.record().resolved().process().input() && output.awaitWriting()
                ? lifecycle.run().map(Run::workload)
                : Optional.empty();
    }
}
