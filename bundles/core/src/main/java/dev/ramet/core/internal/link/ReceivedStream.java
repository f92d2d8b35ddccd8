package dev.ramet.core.internal.link;

import dev.ramet.api.vm.Output;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/** One output stream of a channel: what has arrived and waits for its reader. */
final class ReceivedStream {
    final Output.Stream stream;

    private ByteArrayOutputStream waiting = new ByteArrayOutputStream();
    private long received;
    private long acknowledged;

    ReceivedStream(Output.Stream stream, long start) {
        this.stream = stream;
        received = start;
        acknowledged = start;
    }

    long received() {
        return received;
    }

    long acknowledged() {
        return acknowledged;
    }

    int waitingBytes() {
        return waiting.size();
    }

    /** Keeps the part that is new. */
    void add(long offset, ByteBuffer bytes) {
        long repeated = Math.clamp(received - offset, 0, bytes.remaining());
        int fresh = bytes.remaining() - (int) repeated;
        waiting.write(bytes.array(), bytes.arrayOffset() + bytes.limit() - fresh, fresh);
        received = Math.max(received, offset + bytes.remaining());
    }

    Output take() {
        ByteBuffer bytes = ByteBuffer.wrap(waiting.toByteArray());
        waiting = new ByteArrayOutputStream();
        return new Output(stream, bytes);
    }

    /** Marks what was taken, or all that has arrived, as safe. Returns whether that is news. */
    boolean acknowledge(boolean evenWaiting) {
        long safe = evenWaiting ? received : received - waiting.size();
        boolean advanced = safe > acknowledged;
        acknowledged = Math.max(acknowledged, safe);
        return advanced;
    }
}
