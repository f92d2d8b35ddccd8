package dev.ramet.core.internal.link;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;

/** Writes frames to one connection from a thread of its own, so that no sender blocks or can break it by an interrupt. */
final class Outbox implements AutoCloseable {
    /** Far above what the windows allow; only a guest that has stopped reading gets here. */
    private static final long MAX_QUEUED_BYTES = 32L << 20;

    private static final int QUEUE_ENTRY_BYTES = 128;

    private final BlockingQueue<ByteBuffer> queue = new LinkedBlockingQueue<>();
    private final AtomicLong queuedBytes = new AtomicLong();
    private final Thread writer;

    Outbox(ByteChannel connection) {
        writer = Thread.ofVirtual().name("link writer").start(() -> {
            try (connection) {
                while (true) {
                    ByteBuffer bytes = queue.take();
                    while (bytes.hasRemaining()) {
                        connection.write(bytes);
                    }
                    queuedBytes.addAndGet(-bytes.capacity() - QUEUE_ENTRY_BYTES);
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
}
