package dev.ramet.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Has a VM's keeper hold the descriptors of one share's locks; {@code native/keeper/locks.c} is the other end. */
public final class KeptLocks implements AutoCloseable {
    private static final int KEEP = 1;
    private static final int DROP = 2;
    private static final int FETCH = 3;
    private static final long SYS_SENDMSG = 46;
    private static final long SYS_SOCKETPAIR = 53;
    private static final short AF_UNIX = 1;
    private static final int CLOSING_DATAGRAMS = 2 | 0x80000;
    private static final int CLOSING_PACKETS = 5 | 0x80000;
    private static final int RECEIVE_CLOSING = 0x40000000;
    private static final int SOL_SOCKET = 1;
    private static final long SCM_RIGHTS = 1;
    private static final int SO_RCVTIMEO = 20;
    private static final int SO_SNDTIMEO = 21;
    private static final int ADDRESS_BYTES = 110;
    private static final int ONE_DESCRIPTOR_BYTES = 20;
    private static final long PATIENCE_SECONDS = 10;

    private final Libc.Descriptor socket;
    private final long share;

    /** Fails if nothing listens, as with the keeper of a VM that Ramet 0.1.0 started. */
    public KeptLocks(Path path, int share) throws IOException {
        this.share = share;
        socket = Libc.descriptor(Libc.call(Libc.SYS_SOCKET, AF_UNIX, CLOSING_DATAGRAMS, 0), "make a socket");
        try (Arena arena = Arena.ofConfined();
                Libc.Descriptor file = Libc.open(path, Libc.O_PATH | Libc.O_NOFOLLOW)) {
            MemorySegment address = arena.allocate(ADDRESS_BYTES, Short.BYTES);
            address.set(JAVA_SHORT, 0, AF_UNIX);
            address.setString(Short.BYTES, file.path().toString());
            Libc.call(Libc.SYS_CONNECT, socket.number(), address, ADDRESS_BYTES);
            limit(socket, SO_SNDTIMEO, arena);
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    public void keep(long number, OpenFile file) throws SystemError {
        send(KEEP, number, file.number());
    }

    public void drop(long number) throws SystemError {
        send(DROP, number, -1);
    }

    /** The caller closes them. The keeper holds on to its own. */
    public Map<Long, OpenFile> fetch() throws SystemError {
        Map<Long, OpenFile> kept = new HashMap<>();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment ends = arena.allocate(JAVA_INT, 2);
            Libc.call(SYS_SOCKETPAIR, AF_UNIX, CLOSING_PACKETS, 0, ends);
            try (Libc.Descriptor own = new Libc.Descriptor(ends.getAtIndex(JAVA_INT, 0))) {
                try (Libc.Descriptor keepers = new Libc.Descriptor(ends.getAtIndex(JAVA_INT, 1))) {
                    send(FETCH, 0, keepers.number());
                }
                limit(own, SO_RCVTIMEO, arena);
                MemorySegment order = arena.allocate(JAVA_LONG, 2);
                MemorySegment control = arena.allocate(JAVA_LONG, 3);
                while (Libc.call(
                                Libc.SYS_RECVMSG,
                                own.number(),
                                message(order, control.fill((byte) 0), arena),
                                RECEIVE_CLOSING)
                        > 0) {
                    if (control.get(JAVA_LONG, 0) == ONE_DESCRIPTOR_BYTES) {
                        kept.put(order.getAtIndex(JAVA_LONG, 1), new OpenFile(control.get(JAVA_INT, 16)));
                    }
                }
            }
            return kept;
        } catch (SystemError e) {
            kept.values().forEach(OpenFile::close);
            throw e;
        }
    }

    @Override
    public void close() {
        socket.close();
    }

    private void send(int what, long number, int descriptor) throws SystemError {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment order = arena.allocateFrom(JAVA_LONG, what | share << 32, number);
            MemorySegment control = descriptor < 0
                    ? MemorySegment.NULL
                    : arena.allocateFrom(JAVA_LONG, ONE_DESCRIPTOR_BYTES, SOL_SOCKET | SCM_RIGHTS << 32, descriptor);
            Libc.call(SYS_SENDMSG, socket.number(), message(order, control, arena), 0);
        }
    }

    /** A {@code msghdr}. */
    private static MemorySegment message(MemorySegment data, MemorySegment control, Arena arena) {
        MemorySegment vector = arena.allocateFrom(JAVA_LONG, data.address(), data.byteSize());
        return arena.allocateFrom(JAVA_LONG, 0, 0, vector.address(), 1, control.address(), control.byteSize(), 0);
    }

    private static void limit(Libc.Descriptor socket, int option, Arena arena) throws SystemError {
        MemorySegment time = arena.allocateFrom(JAVA_LONG, PATIENCE_SECONDS, 0);
        Libc.call(Libc.SYS_SETSOCKOPT, socket.number(), SOL_SOCKET, option, time, time.byteSize());
    }
}
