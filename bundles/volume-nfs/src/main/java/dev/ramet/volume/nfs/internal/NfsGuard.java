package dev.ramet.volume.nfs.internal;

import dev.ramet.api.volume.Mount;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a guest from making setuid files and device nodes, which the kernel's server lets any root do. It reads each call of NFS
 * version 3 (RFC 1813) on one connection, and asks the server about files on a second one.
 */
final class NfsGuard implements AutoCloseable {
    static final int PROGRAM = 100003;
    private static final int VERSION = 3;
    private static final int AUTH_SYS = 1;

    private static final int GETATTR = 1;
    private static final int SETATTR = 2;
    private static final int WRITE = 7;
    private static final int CREATE = 8;
    private static final int MKNOD = 11;
    private static final int LINK = 15;

    private static final int OK = 0;
    private static final int NOT_PERMITTED = 1;
    private static final int CREATE_EXCLUSIVE = 2;
    private static final int REGULAR = 1;
    private static final int BLOCK_DEVICE = 3;
    private static final int CHARACTER_DEVICE = 4;
    private static final int SETUID_OR_SETGID = 06000;

    /** Opens a connection that the server takes for the guest's. */
    interface Connector {
        SocketChannel connect() throws IOException;
    }

    /** The type and the mode are zero unless the status is {@link #OK}. */
    private record Attributes(int status, int type, int mode) {}

    private final Mount mount;
    private final Connector connector;
    private @Nullable SocketChannel server;

    NfsGuard(Mount mount, Connector connector) {
        this.mount = mount;
        this.connector = connector;
    }

    /** The reply that the guest gets in place of the server's, if the call may not reach the server. */
    Optional<byte[]> refusal(byte[] message) throws IOException {
        if (mount.readOnly() || (mount.setuid() && mount.devices())) {
            return Optional.empty();
        }
        try {
            ByteBuffer call = ByteBuffer.wrap(message);
            int id = call.getInt();
            skipWords(call, 2);
            if (call.getInt() != PROGRAM) {
                return Optional.empty();
            }
            int version = call.getInt();
            int procedure = call.getInt();
            int credentials = call.getInt();
            // Version 4 is served on the same port, and Kerberos would wrap the arguments.
            if (version != VERSION || credentials < 0 || credentials > AUTH_SYS) {
                throw new IOException("a guest has left NFS version 3");
            }
            opaque(call);
            skipWords(call, 1);
            opaque(call);
            int status = judge(procedure, call);
            // An accepted call with no verifier, then the status, then none of the attributes that may follow.
            return status == OK
                    ? Optional.empty()
                    : Optional.of(Arrays.copyOf(
                            words(id, 1, 0, 0, 0, 0, status), Integer.BYTES * (procedure == LINK ? 10 : 9)));
        } catch (BufferUnderflowException e) {
            throw new IOException("an NFS message is cut short", e);
        }
    }

    @Override
    public void close() throws IOException {
        if (server != null) {
            server.close();
        }
    }

    private int judge(int procedure, ByteBuffer arguments) throws IOException {
        return switch (procedure) {
            case SETATTR -> judgeChange(opaque(arguments), arguments);
            case WRITE -> dropPrivileges(opaque(arguments));
            case CREATE -> {
                skipFolderAndName(arguments);
                boolean hasMode = arguments.getInt() != CREATE_EXCLUSIVE && arguments.getInt() != 0;
                yield hasMode ? judgeFile(REGULAR, arguments.getInt()) : OK;
            }
            case MKNOD -> {
                skipFolderAndName(arguments);
                yield judgeFile(arguments.getInt(), 0);
            }
            case LINK -> {
                Attributes file = attributesOf(opaque(arguments));
                yield file.status() == OK ? judgeFile(file.type(), file.mode()) : file.status();
            }
            default -> OK;
        };
    }

    /** Each of mode, owner, group and size follows a word that says whether it is given. */
    private int judgeChange(byte[] handle, ByteBuffer wanted) throws IOException {
        if (wanted.getInt() != 0) {
            int mode = wanted.getInt();
            if (judgeFile(REGULAR, mode) == OK) {
                return OK;
            }
            Attributes file = attributesOf(handle);
            return file.status() == OK && file.type() == REGULAR ? NOT_PERMITTED : file.status();
        }
        for (int owners = 0; owners < 2; owners++) {
            skipWords(wanted, wanted.getInt() == 0 ? 0 : 1);
        }
        return wanted.getInt() == 0 ? OK : dropPrivileges(handle);
    }

    private int judgeFile(int type, int mode) {
        boolean isDevice = type == BLOCK_DEVICE || type == CHARACTER_DEVICE;
        boolean isPrivileged = type == REGULAR && (mode & SETUID_OR_SETGID) != 0;
        return (isDevice && !mount.devices()) || (isPrivileged && !mount.setuid()) ? NOT_PERMITTED : OK;
    }

    /** Called before a file's content changes, since the server would leave these bits on for root. */
    private int dropPrivileges(byte[] handle) throws IOException {
        if (mount.setuid()) {
            return OK;
        }
        Attributes file = attributesOf(handle);
        return file.type() == REGULAR && (file.mode() & SETUID_OR_SETGID) != 0
                ? ask(SETATTR, handle, words(1, file.mode() & ~SETUID_OR_SETGID, 0, 0, 0, 0, 0, 0))
                        .getInt()
                : file.status();
    }

    private Attributes attributesOf(byte[] handle) throws IOException {
        ByteBuffer reply = ask(GETATTR, handle, new byte[0]);
        int status = reply.getInt();
        return status == OK ? new Attributes(OK, reply.getInt(), reply.getInt()) : new Attributes(status, 0, 0);
    }

    /** Calls the server as root, and returns the result from its status on. */
    private ByteBuffer ask(int procedure, byte[] handle, byte[] rest) throws IOException {
        if (server == null) {
            server = connector.connect();
        }
        // The server answers a call that it has seen before from its cache, so each has another id.
        int id = ThreadLocalRandom.current().nextInt();
        byte[] head = words(id, 0, 2, PROGRAM, VERSION, procedure, AUTH_SYS, 20, 0, 0, 0, 0, 0, 0, 0, handle.length);
        ByteBuffer call = ByteBuffer.allocate(head.length + padded(handle.length) + rest.length);
        call.put(head).put(Arrays.copyOf(handle, padded(handle.length))).put(rest);
        Channels.newOutputStream(server).write(RpcStream.frame(call.array()));
        ByteBuffer reply = ByteBuffer.wrap(new RpcStream(Channels.newInputStream(server)).next());
        skipWords(reply, 2);
        if (reply.getInt() == 0) {
            skipWords(reply, 1);
            opaque(reply);
            if (reply.getInt() == 0) {
                return reply;
            }
        }
        throw new IOException("the NFS server has refused a call");
    }

    private static void skipFolderAndName(ByteBuffer message) {
        opaque(message);
        opaque(message);
    }

    private static void skipWords(ByteBuffer message, int count) {
        message.get(new byte[count * Integer.BYTES]);
    }

    private static byte[] opaque(ByteBuffer message) {
        int length = message.getInt();
        if (length < 0 || length > message.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] bytes = new byte[padded(length)];
        message.get(bytes);
        return Arrays.copyOf(bytes, length);
    }

    private static int padded(int length) {
        return Math.ceilDiv(length, Integer.BYTES) * Integer.BYTES;
    }

    private static byte[] words(int... values) {
        ByteBuffer bytes = ByteBuffer.allocate(values.length * Integer.BYTES);
        bytes.asIntBuffer().put(values);
        return bytes.array();
    }
}
