package dev.ramet.simulation.internal.exact;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.exact.ExactMachine;
import dev.ramet.api.exact.Happening;
import dev.ramet.api.exact.Order;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.TerminalSize;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A command in an exact machine whose harness has left. The machine runs while the command's output is being waited for. */
final class DebugSession implements Attachment {
    private static final int CHANNEL = ExactMachine.LAST_CHANNEL;
    private static final Duration SLICE = Duration.ofMillis(20);
    private static final int MAX_WAITING_ORDERS = 16;

    private final ExactMachine machine;
    private final boolean keepsPace;
    private final BlockingQueue<Order> orders = new ArrayBlockingQueue<>(MAX_WAITING_ORDERS);
    private final Deque<Output> unread = new ArrayDeque<>();
    private volatile @Nullable Integer status;

    DebugSession(ExactMachine machine, String service, ProcessSpec process) {
        this.machine = machine;
        keepsPace = process.input();
        machine.order(new Order.Exec(CHANNEL, service, process));
    }

    @Override
    public Optional<Output> next() {
        while (unread.isEmpty() && status == null) {
            long began = System.nanoTime();
            long before = machine.nanos();
            for (Happening happening : machine.run(before + SLICE.toNanos()).happenings()) {
                if (happening instanceof Happening.Printed(int channel, Output output) && channel == CHANNEL) {
                    unread.add(output);
                } else if (happening instanceof Happening.Ended(int channel, int code) && channel == CHANNEL) {
                    status = code;
                }
            }
            // An idle machine would rush through hours while someone types.
            takeOrders(keepsPace && unread.isEmpty() ? machine.nanos() - before - (System.nanoTime() - began) : 0);
        }
        return Optional.ofNullable(unread.poll());
    }

    private void takeOrders(long patienceNanos) {
        try {
            for (Order order = orders.poll(patienceNanos, TimeUnit.NANOSECONDS); order != null; order = orders.poll()) {
                machine.order(order);
            }
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    private void give(Order order) {
        try {
            orders.put(order);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    @Override
    public void write(long offset, byte[] bytes) {
        give(new Order.Input(CHANNEL, ByteBuffer.wrap(bytes)));
    }

    @Override
    public void closeInput() {
        give(new Order.CloseInput(CHANNEL));
    }

    @Override
    public void resize(TerminalSize size) {
        give(new Order.Resize(CHANNEL, size));
    }

    /** Any signal ends it, and the machine with it. */
    @Override
    public void signal(int signal) {
        status = 128 + signal;
    }

    @Override
    public int exitStatus() {
        return requireNonNull(status);
    }

    /** No later daemon can take it up. */
    @Override
    public String token() {
        return "";
    }

    @Override
    public void release() {
        close();
    }

    @Override
    public void close() {
        machine.close();
    }
}
