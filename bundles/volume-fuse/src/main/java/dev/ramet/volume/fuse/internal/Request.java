package dev.ramet.volume.fuse.internal;

import dev.ramet.linux.SystemError;
import dev.ramet.support.RawText;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashSet;
import java.util.Set;

/** One request, read field by field. Reading past its end throws {@link BufferUnderflowException}. */
final class Request {
    static final int HEADER_BYTES = 40;
    static final int MAX_DATA_BYTES = 512 * 1024;
    private static final int MAX_NAME_BYTES = 255;

    final Opcode opcode;
    final long unique;
    final long node;
    final int user;
    final int group;
    /** The names that it has changed. */
    final Set<Node.Name> touched = new HashSet<>();
    /** A server that died had begun it, so its work may be done. */
    boolean repeated;

    private final ByteBuffer bytes;

    Request(byte[] raw) {
        bytes = ByteBuffer.wrap(raw).order(ByteOrder.LITTLE_ENDIAN);
        opcode = Opcode.of(skip(4).u32());
        unique = u64();
        node = u64();
        user = u32();
        group = u32();
        skip(8);
    }

    int u32() {
        return bytes.getInt();
    }

    long u64() {
        return bytes.getLong();
    }

    Request skip(int count) {
        bytes(count);
        return this;
    }

    /** How much the guest wants, which is never more than was agreed. */
    int size() throws SystemError {
        int size = u32();
        if (size < 0 || size > MAX_DATA_BYTES) {
            throw new SystemError(SystemError.EINVAL);
        }
        return size;
    }

    ByteBuffer bytes(int count) {
        if (count > bytes.remaining()) {
            throw new BufferUnderflowException();
        }
        int start = bytes.position();
        return bytes.position(start + count).slice(start, count);
    }

    String text() {
        return RawText.readTerminated(bytes);
    }

    /** A single name within a folder: the only kind of path that a guest can give. */
    String name() throws SystemError {
        int start = bytes.position();
        String name = text();
        if (name.isEmpty() || name.equals(".") || name.equals("..") || name.contains("/")) {
            throw new SystemError(SystemError.EINVAL);
        }
        if (bytes.position() - start - 1 > MAX_NAME_BYTES) {
            throw new SystemError(SystemError.ENAMETOOLONG);
        }
        return name;
    }
}
