package dev.ramet.core.internal.link;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * One message. On the wire it lies between two end bytes, which are escaped inside it, so a reader that joins in
 * mid-frame finds the next start; a frame cut short fails its length check.
 *
 * @param id a request's number, a channel's id, or a greeting's nonce
 */
record Frame(FrameType type, long id, ByteBuffer payload) {
    static final int HEADER_BYTES = 13;
    static final byte END = (byte) 0xC0;
    static final byte ESCAPE = (byte) 0xDB;
    static final byte ESCAPED_END = (byte) 0xDC;
    static final byte ESCAPED_ESCAPE = (byte) 0xDD;

    Frame(FrameType type, long id, Fields fields) {
        this(type, id, fields.toBuffer());
    }

    ByteBuffer encode() {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        header.put((byte) type.code).putLong(id).putInt(payload.remaining()).flip();
        ByteBuffer wire = ByteBuffer.allocate(2 * (HEADER_BYTES + payload.remaining()) + 2)
                .put(END);
        escape(header, wire);
        escape(payload.duplicate(), wire);
        return wire.put(END).flip();
    }

    private static void escape(ByteBuffer plain, ByteBuffer wire) {
        while (plain.hasRemaining()) {
            byte next = plain.get();
            if (next == END || next == ESCAPE) {
                wire.put(ESCAPE).put(next == END ? ESCAPED_END : ESCAPED_ESCAPE);
            } else {
                wire.put(next);
            }
        }
    }
}
