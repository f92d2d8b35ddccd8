package dev.ramet.core.internal.link;

import dev.ramet.api.vm.KeptCommands;
import dev.ramet.api.vm.Output;
import dev.ramet.support.Changes;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Hands one kept command's output to all its readers, a piece at a time. The channel is closed with the last of them. */
final class KeptOutput {
    private final GuestChannel channel;
    private final int pid;
    private final Consumer<KeptOutput> whenClosed;
    private final Changes changes = new Changes(this);
    private final Set<Reader> readers = new HashSet<>();
    private boolean pumping;
    private boolean ended;
    private boolean collected;
    private boolean closed;

    KeptOutput(GuestChannel channel, int pid, Consumer<KeptOutput> whenClosed) {
        this.channel = channel;
        this.pid = pid;
        this.whenClosed = whenClosed;
    }

    GuestChannel channel() {
        return channel;
    }

    /** Empty if the last reader has just left. */
    synchronized Optional<KeptCommands.Reader> join() {
        if (closed) {
            return Optional.empty();
        }
        Reader reader = new Reader();
        readers.add(reader);
        if (!pumping) {
            pumping = true;
            Thread.ofVirtual().name("kept command " + pid).start(this::pump);
        }
        return Optional.of(reader);
    }

    private void pump() {
        while (offer(channel.next())) {
            // Asking for more acknowledges what the readers have taken.
        }
    }

    /** Returns whether to go on, once every reader has taken it. */
    private synchronized boolean offer(Optional<Output> output) {
        ended = output.isEmpty();
        readers.forEach(reader -> reader.waiting = output.orElse(null));
        changes.announce();
        changes.await(this::isAllTaken);
        return !ended && !closed;
    }

    private boolean isAllTaken() {
        return readers.stream().allMatch(reader -> reader.waiting == null);
    }

    private final class Reader implements KeptCommands.Reader {
        private @Nullable Output waiting;

        @Override
        public int pid() {
            return pid;
        }

        @Override
        public Optional<Output> next() {
            synchronized (KeptOutput.this) {
                changes.await(() -> waiting != null || ended || !readers.contains(this));
                Optional<Output> taken = Optional.ofNullable(waiting);
                waiting = null;
                if (taken.isPresent() && isAllTaken()) {
                    // At once, or a reader that leaves now would have the next one get this again.
                    channel.acknowledgeTaken();
                    changes.announce();
                }
                return taken;
            }
        }

        @Override
        public int exitStatus() {
            int status = channel.exitStatus();
            synchronized (KeptOutput.this) {
                collected = true;
            }
            return status;
        }

        @Override
        public void close() {
            synchronized (KeptOutput.this) {
                waiting = null;
                changes.announce();
                if (!readers.remove(this) || !readers.isEmpty()) {
                    return;
                }
                closed = true;
                if (collected) {
                    channel.forgetKept();
                }
                channel.close();
            }
            whenClosed.accept(KeptOutput.this);
        }
    }
}
