package dev.ramet.volume.nfs.internal;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** Splits a TCP stream into the messages of ONC RPC (RFC 5531, section 11). */
final class RpcStream {
    private static final int LAST_FRAGMENT = 1 << 31;

    /** The kernel's server reads or writes at most 4 MiB at once. */
    private static final int MAX_MESSAGE_BYTES = 5 << 20;

    private final DataInputStream in;

    RpcStream(InputStream in) {
        this.in = new DataInputStream(in);
    }

    /** The message as one fragment. */
    static byte[] frame(byte[] message) {
        return ByteBuffer.allocate(Integer.BYTES + message.length)
                .putInt(LAST_FRAGMENT | message.length)
                .put(message)
                .array();
    }

    /** The next message. Throws {@link EOFException} once the stream has ended. */
    byte[] next() throws IOException {
        ByteArrayOutputStream message = new ByteArrayOutputStream();
        int mark;
        do {
            mark = in.readInt();
            int length = mark & ~LAST_FRAGMENT;
            if (length > MAX_MESSAGE_BYTES - message.size()) {
                throw new IOException("an RPC message is too long");
            }
            byte[] fragment = new byte[length];
            in.readFully(fragment);
            message.write(fragment);
        } while ((mark & LAST_FRAGMENT) == 0);
        return message.toByteArray();
    }
}
