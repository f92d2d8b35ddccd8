package dev.ramet.simulation.internal.exact;

import dev.ramet.api.RametException;
import dev.ramet.api.exact.ExactMachine;
import dev.ramet.api.exact.Happening;
import dev.ramet.api.exact.Order;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.simulation.internal.run.Clock;
import dev.ramet.simulation.internal.run.Command;
import dev.ramet.simulation.internal.run.FakeWorld;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The commands in an exact machine's services, and the connections to its fake world. */
final class Channels {
    private final Tape tape;
    private final VirtualClock clock;
    private final Map<Integer, Command.Listener> listeners = new HashMap<>();
    private int next = ExactMachine.FIRST_CHANNEL;

    Channels(Tape tape, VirtualClock clock) {
        this.tape = tape;
        this.clock = clock;
    }

    Command exec(String service, ProcessSpec process, Command.Listener listener) {
        tape.order(new Order.Exec(next, service, process));
        return new Channel(next++, listener);
    }

    /** The fake world answers it in a lane of its own. */
    void accept(Happening.Connected connected, FakeWorld world) {
        Received received = new Received();
        Channel channel = new Channel(connected.channel(), received);
        OutputStream sent = new ByteArrayOutputStream() {
            @Override
            public void flush() {
                // TLS sends an alert when its lane is cancelled, and by then the machine takes no more orders.
                if (size() > 0 && !Thread.currentThread().isInterrupted()) {
                    channel.write(toByteArray());
                }
                reset();
            }
        };
        clock.inBackground(() -> {
            world.serve(new FakeWorld.Connection(connected.service(), connected.port(), received, sent));
            // Dropping it at once would lose what it has not yet been able to send.
            channel.closeInput();
            clock.await(() -> received.ended, Clock.NEVER);
            channel.kill();
        });
    }

    void printed(int channel, Output output) {
        tell(listeners.get(channel), listener -> listener.printed(output));
    }

    void ended(int channel, int status) {
        tell(listeners.get(channel), listener -> listener.exited(status));
    }

    /** Returns whether there was any. */
    boolean dropAll() {
        Set<Integer> open = new TreeSet<>(listeners.keySet());
        open.forEach(this::drop);
        return !open.isEmpty();
    }

    private void drop(int channel) {
        listeners.remove(channel);
        tape.order(new Order.Drop(channel));
    }

    private static void tell(Command.@Nullable Listener listener, Consumer<Command.Listener> news) {
        if (listener != null) {
            try {
                news.accept(listener);
            } catch (RametException e) {
                listener.failed(e);
            }
        }
    }

    private final class Channel implements Command {
        private final int number;

        Channel(int number, Command.Listener listener) {
            this.number = number;
            listeners.put(number, listener);
        }

        @Override
        public Clock clock() {
            return clock;
        }

        @Override
        public void write(byte[] bytes) {
            tape.order(new Order.Input(number, ByteBuffer.wrap(bytes)));
        }

        @Override
        public void closeInput() {
            tape.order(new Order.CloseInput(number));
        }

        @Override
        public void kill() {
            drop(number);
        }
    }

    /** What a service sends to the fake world. Reading waits on the virtual clock. */
    private final class Received extends InputStream implements Command.Listener {
        private static final int MAX_UNREAD_PIECES = 4096;

        private final Deque<ByteBuffer> pieces = new ArrayDeque<>();
        private boolean ended;

        @Override
        public void printed(Output output) {
            if (pieces.size() == MAX_UNREAD_PIECES) {
                ended = true;
            } else if (!ended) {
                pieces.add(output.bytes());
            }
        }

        @Override
        public void exited(int status) {
            ended = true;
        }

        @Override
        public void failed(RuntimeException cause) {
            ended = true;
        }

        @Override
        public int read() {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] into, int offset, int length) {
            clock.await(() -> ended || !pieces.isEmpty(), Clock.NEVER);
            if (pieces.isEmpty()) {
                return -1;
            }
            int count = Math.min(length, pieces.getFirst().remaining());
            if (!pieces.getFirst().get(into, offset, count).hasRemaining()) {
                pieces.removeFirst();
            }
            return count;
        }
    }
}
