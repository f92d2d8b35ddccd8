package dev.ramet.core.internal.link;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** Writes frames to one connection from a thread of its own, so that no sender blocks or can break it by an interrupt. */
final class Outbox implements AutoCloseable {
    /** Far above what the windows allow; only a guest that has stopped reading gets here. */
    private static final long MAX_QUEUED_BYTES = 32L << 20;

    private static final int QUEUE_ENTRY_BYTES = 128;
    private static final int BATCH_BYTES = 4096;
    private static final long NUDGE_MILLIS = 500;

    private final BlockingQueue<ByteBuffer> queue = new LinkedBlockingQueue<>();
    private final AtomicLong queuedBytes = new AtomicLong();
    private final Thread writer;

    Outbox(ByteChannel connection, BooleanSupplier answerDue) {
        writer = Thread.ofVirtual().name("link writer").start(() -> {
            try (connection) {
                write(connection, Frame.padding());
                while (true) {
                    write(connection, withSmallFollowers(next(answerDue)));
                }
            } catch (IOException | InterruptedException e) {
                // The connection is closed now, which its reader notices.
            }
        });
    }

    void send(Frame frame) {
        ByteBuffer bytes = frame.encode();
        if (queuedBytes.addAndGet(bytes.capacity() + QUEUE_ENTRY_BYTES) > MAX_QUEUED_BYTES) {
            close();
        } else {
            queue.add(bytes);
        }
    }

    @Override
    public void close() {
        writer.interrupt();
    }

    /** A guest drops its vsock connections without a word. Only writing finds that out, so an empty frame is sent. */
    private ByteBuffer next(BooleanSupplier answerDue) throws InterruptedException {
        ByteBuffer bytes = answerDue.getAsBoolean() ? queue.poll(NUDGE_MILLIS, TimeUnit.MILLISECONDS) : queue.take();
        if (bytes == null) {
            return ByteBuffer.wrap(new byte[] {Frame.END});
        }
        return taken(bytes);
    }

    /** Each write costs the guest an interrupt. */
    private ByteBuffer withSmallFollowers(ByteBuffer first) {
        if (queue.isEmpty() || first.remaining() >= BATCH_BYTES) {
            return first;
        }
        ByteBuffer batch = ByteBuffer.allocate(BATCH_BYTES).put(first);
        for (ByteBuffer next = queue.peek();
                next != null && next.remaining() <= batch.remaining();
                next = queue.peek()) {
            batch.put(taken(queue.remove()));
        }
        return batch.flip();
    }

    private ByteBuffer taken(ByteBuffer bytes) {
        queuedBytes.addAndGet(-bytes.capacity() - QUEUE_ENTRY_BYTES);
        return bytes;
    }

    private static void write(ByteChannel connection, ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            connection.write(bytes);
        }
    }
}
