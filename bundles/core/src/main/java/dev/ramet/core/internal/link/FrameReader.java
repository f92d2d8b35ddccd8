package dev.ramet.core.internal.link;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ReadableByteChannel;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** Picks whole frames out of a byte stream, and passes over everything else in constant memory. */
final class FrameReader {
    /** A share's largest request. Any other frame fits the buffer that a reader starts with. */
    static final int MAX_FRAME_BYTES = 520 * 1024;

    private static final int BYTES_PER_TURN = 1 << 20;
    private static final int REST_NANOS = 50_000;
    private static final int USUAL_BYTES = 32 * 1024;

    private final ReadableByteChannel source;
    private final ByteBuffer raw = ByteBuffer.allocate(USUAL_BYTES).flip();
    private byte[] frame = new byte[USUAL_BYTES];

    private boolean inStep;
    private int sinceRest;

    FrameReader(ReadableByteChannel source) {
        this.source = source;
    }

    /** Until a frame is known to be one, what looks like the start of a block may be the middle of another. */
    void expectBlocks() {
        inStep = true;
    }

    /** The payload is valid until the next call. */
    Frame next() throws IOException {
        while (true) {
            int length = readToEnd();
            ByteBuffer bytes = ByteBuffer.wrap(frame, 0, length).order(ByteOrder.LITTLE_ENDIAN);
            if (bytes.remaining() < Frame.HEADER_BYTES || bytes.remaining() > MAX_FRAME_BYTES) {
                continue;
            }
            Optional<FrameType> type = FrameType.of(bytes.get());
            long id = bytes.getLong();
            if (bytes.getInt() == bytes.remaining() && type.isPresent()) {
                return new Frame(type.get(), id, bytes);
            }
        }
    }

    private int readToEnd() throws IOException {
        int length = 0;
        boolean escaped = false;
        while (true) {
            fill();
            byte next = raw.get();
            if (escaped && next == Frame.ESCAPED_BLOCK && inStep) {
                length = readBlock(length);
                escaped = false;
                continue;
            }
            if (next == Frame.END) {
                return length;
            }
            if (length == frame.length) {
                grow();
            }
            if (next != Frame.ESCAPE && length < frame.length) {
                frame[length++] = !escaped ? next : next == Frame.ESCAPED_END ? Frame.END : Frame.ESCAPE;
            }
            escaped = next == Frame.ESCAPE;
        }
    }

    private int readBlock(int start) throws IOException {
        if (start + Frame.BLOCK_BYTES > frame.length) {
            grow();
        }
        int length = start;
        for (int left = Frame.BLOCK_BYTES; left > 0; ) {
            fill();
            int count = Math.min(left, raw.remaining());
            int kept = Math.min(count, frame.length - length);
            raw.get(raw.position(), frame, length, kept).position(raw.position() + count);
            length += kept;
            left -= count;
        }
        return length;
    }

    private void grow() {
        if (frame.length <= MAX_FRAME_BYTES) {
            frame = Arrays.copyOf(frame, Math.min(2 * frame.length, MAX_FRAME_BYTES + 1));
        }
    }

    private void fill() throws IOException {
        while (!raw.hasRemaining()) {
            // A guest that always has more would keep this processor from every other VM. Yielding is not enough.
            if (sinceRest > BYTES_PER_TURN) {
                sinceRest = 0;
                LockSupport.parkNanos(REST_NANOS);
            }
            int count = source.read(raw.clear());
            raw.flip();
            sinceRest += count;
            if (count < 0) {
                throw new EOFException("the link closed");
            }
        }
    }
}
