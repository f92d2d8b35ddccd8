package dev.ramet.core.internal.link;

import dev.ramet.support.Struct;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * One message. On the wire it lies between two end bytes, which are escaped inside it, so a reader that joins in
 * mid-frame finds the next start; a frame cut short fails its length check. A share's data goes in blocks, which are not
 * escaped. The last byte of a frame is in no block, so one that padding has filled up still leaves its frame short.
 *
 * @param id a request's number, a channel's id, or a greeting's nonce
 */
record Frame(FrameType type, long id, ByteBuffer payload) {
    static final int HEADER_BYTES = 13;
    static final byte END = (byte) 0xC0;
    static final byte ESCAPE = (byte) 0xDB;
    static final byte ESCAPED_END = (byte) 0xDC;
    static final byte ESCAPED_ESCAPE = (byte) 0xDD;

    static final byte ESCAPED_BLOCK = (byte) 0xDE;
    static final int BLOCK_BYTES = 4096;

    Frame(FrameType type, long id, Struct fields) {
        this(type, id, fields.toBuffer());
    }

    ByteBuffer encode() {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        header.put((byte) type.code).putLong(id).putInt(payload.remaining()).flip();
        int blocks = type == FrameType.SHARE_ANSWER ? (payload.remaining() - 1) / BLOCK_BYTES : 0;
        ByteBuffer wire = ByteBuffer.allocate(2 * (HEADER_BYTES + payload.remaining() + 1) - blocks * (BLOCK_BYTES - 2))
                .put(END);
        escape(header, wire);
        int next = payload.position();
        for (; blocks > 0; blocks--, next += BLOCK_BYTES) {
            wire.put(ESCAPE).put(ESCAPED_BLOCK).put(payload.slice(next, BLOCK_BYTES));
        }
        escape(payload.duplicate().position(next), wire);
        return wire.put(END).flip();
    }

    /** A connection starts with this, which ends any block that the last one left unfinished. */
    static ByteBuffer padding() {
        byte[] ends = new byte[BLOCK_BYTES];
        Arrays.fill(ends, END);
        return ByteBuffer.wrap(ends);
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
