package dev.ramet.core.internal.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Reads the server's name from the first message of TLS. What two readers could read differently has no name. */
final class ClientHello {
    private static final int FIRST_RECORD_TYPE = 20;
    private static final int HANDSHAKE = 22;
    private static final int LAST_RECORD_TYPE = 24;
    private static final int MAJOR_VERSION = 3;
    private static final int RECORD_HEADER_BYTES = 5;
    private static final int MESSAGE_HEADER_BYTES = 4;
    private static final int CLIENT_HELLO = 1;
    private static final int VERSION_AND_RANDOM_BYTES = 34;
    private static final int SERVER_NAME = 0;
    static final Pattern NAME = Pattern.compile("[a-z0-9_.-]{1,253}");
    private static final Greeting NAMELESS = new Greeting.Tls("");

    private ClientHello() {}

    static boolean beginsLikeOne(ByteBuffer bytes) {
        return bytes.get(0) >= FIRST_RECORD_TYPE
                && bytes.get(0) <= LAST_RECORD_TYPE
                && (bytes.limit() == 1 || bytes.get(1) == MAJOR_VERSION);
    }

    /** The message may be spread over several records. */
    static Greeting read(ByteBuffer bytes) {
        ByteBuffer in = bytes.duplicate();
        ByteBuffer message = ByteBuffer.allocate(in.remaining());
        while (in.remaining() >= RECORD_HEADER_BYTES) {
            if (in.get() != HANDSHAKE) {
                return NAMELESS;
            }
            in.getShort();
            int length = in.getChar();
            if (in.remaining() < length) {
                break;
            }
            message.put(take(in, length));
            if (message.position() >= MESSAGE_HEADER_BYTES) {
                int whole = MESSAGE_HEADER_BYTES + (message.getInt(0) & 0xffffff);
                if (message.get(0) != CLIENT_HELLO || message.position() > whole) {
                    return NAMELESS;
                }
                if (message.position() == whole) {
                    return parse(message.flip());
                }
            }
        }
        return new Greeting.Unfinished();
    }

    private static Greeting parse(ByteBuffer hello) {
        try {
            take(hello, MESSAGE_HEADER_BYTES + VERSION_AND_RANDOM_BYTES);
            // The session's id, the cipher suites and the methods of compression.
            take(hello, Byte.toUnsignedInt(hello.get()));
            take(hello, hello.getChar());
            take(hello, Byte.toUnsignedInt(hello.get()));
            ByteBuffer extensions = take(hello, hello.getChar());
            List<ByteBuffer> names = new ArrayList<>();
            while (extensions.hasRemaining()) {
                int type = extensions.getChar();
                ByteBuffer body = take(extensions, extensions.getChar());
                if (type == SERVER_NAME) {
                    names.add(body);
                }
            }
            return names.size() == 1 && !hello.hasRemaining() ? onlyName(names.getFirst()) : NAMELESS;
        } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
            return NAMELESS;
        }
    }

    private static Greeting onlyName(ByteBuffer extension) {
        ByteBuffer list = take(extension, extension.getChar());
        boolean isHostName = list.get() == 0;
        String name = ISO_8859_1.decode(take(list, list.getChar())).toString().toLowerCase(Locale.ROOT);
        return isHostName
                        && !list.hasRemaining()
                        && !extension.hasRemaining()
                        && NAME.matcher(name).matches()
                ? new Greeting.Tls(name.replaceFirst("\\.$", ""))
                : NAMELESS;
    }

    private static ByteBuffer take(ByteBuffer in, int length) {
        ByteBuffer part = in.slice(in.position(), length);
        in.position(in.position() + length);
        return part;
    }
}
