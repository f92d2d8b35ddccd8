package dev.ramet.commands.internal.pod;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.LogGap;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Follows a VM's log until the VM has exited for good. A reader of the log ends with each run of the workload, so after a restart
 * another is opened, which skips what has been given already.
 */
final class ServiceLog implements OutputReader {
    private static final Duration POLL = Duration.ofMillis(100);

    private final Vm vm;
    private final Consumer<String> notices;
    private OutputReader reader;
    private boolean isLastReader;

    // Both count from the first byte that the workload ever printed.
    private long read;
    private long given;

    /** @param notices is told of output that the log has dropped before it was read */
    ServiceLog(Vm vm, boolean fromNow, Consumer<String> notices) {
        this.vm = vm;
        this.notices = notices;
        given = fromNow ? lengthOf(vm) : 0;
        reader = open();
    }

    @Override
    public Optional<Output> next() {
        while (true) {
            try {
                Optional<Output> output = reader.next();
                if (output.isPresent()) {
                    ByteBuffer bytes = output.get().bytes();
                    read += bytes.remaining();
                    if (read > given) {
                        bytes.position(bytes.limit() - (int) (read - given));
                        given = read;
                        return Optional.of(output.get().with(bytes));
                    }
                    continue;
                }
                if (isLastReader) {
                    return output;
                }
                awaitNextRun();
            } catch (LogGap e) {
                // The next reader says how much is missing.
            }
            reader.close();
            reader = open();
        }
    }

    @Override
    public void close() {
        reader.close();
    }

    private OutputReader open() {
        isLastReader = vm.info().status() == VmInfo.Status.EXITED;
        OutputReader log = vm.logs(true);
        read = log.droppedBytes();
        if (read > given) {
            notices.accept(vm.info().name() + ": " + new LogGap(read - given).getMessage());
            given = read;
        }
        return log;
    }

    /** Returns at once if there will be none. */
    private void awaitNextRun() {
        try {
            while (vm.info().status() != VmInfo.Status.EXITED) {
                Thread.sleep(POLL);
                if (vm.info().status() == VmInfo.Status.RUNNING) {
                    return;
                }
            }
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    private static long lengthOf(Vm vm) {
        try (OutputReader log = vm.logs(false)) {
            long bytes = log.droppedBytes();
            for (Optional<Output> output = log.next(); output.isPresent(); output = log.next()) {
                bytes += output.get().bytes().remaining();
            }
            return bytes;
        }
    }
}
