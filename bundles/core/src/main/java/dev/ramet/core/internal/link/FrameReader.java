package dev.ramet.core.internal.link;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ReadableByteChannel;
import java.util.Arrays;
import java.util.Optional;

/** Picks whole frames out of a byte stream, and passes over everything else in constant memory. */
final class FrameReader {
    /** A share's largest request. Any other frame fits the buffer that a reader starts with. */
    static final int MAX_FRAME_BYTES = 136 * 1024;

    private static final int USUAL_BYTES = 32 * 1024;

    private final ReadableByteChannel source;
    private final ByteBuffer raw = ByteBuffer.allocate(USUAL_BYTES).flip();
    private byte[] frame = new byte[USUAL_BYTES];

    FrameReader(ReadableByteChannel source) {
        this.source = source;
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
            if (!raw.hasRemaining()) {
                int count = source.read(raw.clear());
                raw.flip();
                if (count < 0) {
                    throw new EOFException("the link closed");
                }
                continue;
            }
            byte next = raw.get();
            if (next == Frame.END) {
                return length;
            }
            if (length == frame.length && length <= MAX_FRAME_BYTES) {
                frame = Arrays.copyOf(frame, MAX_FRAME_BYTES + 1);
            }
            if (next != Frame.ESCAPE && length < frame.length) {
                frame[length++] = !escaped ? next : next == Frame.ESCAPED_END ? Frame.END : Frame.ESCAPE;
            }
            escaped = next == Frame.ESCAPE;
        }
    }
}
