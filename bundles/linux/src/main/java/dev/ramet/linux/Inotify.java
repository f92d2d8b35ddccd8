package dev.ramet.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ramet.support.RawText;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.function.Consumer;

/** The kernel's reports of changes in folders. Unlike a {@link WatchService}, it can be read up to this moment. */
public final class Inotify implements AutoCloseable {
    public static final int MODIFIED = 0x2;
    public static final int ATTRIBUTES = 0x4;
    public static final int CLOSED_AFTER_WRITING = 0x8;
    public static final int MOVED_FROM = 0x40;
    public static final int MOVED_TO = 0x80;
    public static final int CREATED = 0x100;
    public static final int DELETED = 0x200;
    public static final int ALL =
            MODIFIED | ATTRIBUTES | CLOSED_AFTER_WRITING | MOVED_FROM | MOVED_TO | CREATED | DELETED;
    public static final int OVERFLOWED = 0x4000;
    public static final int OF_FOLDER = 0x40000000;

    private static final int NOT_ONCE_UNLINKED = 0x4000000;
    private static final int NON_BLOCKING_CLOSE_ON_EXEC = 04000 | 0x80000;
    private static final int BUFFER_BYTES = 16384;
    private static final int HEADER_BYTES = 16;

    /** The name is empty for the folder itself. */
    public record Change(int watch, int kinds, String name) {}

    private final Libc.Descriptor descriptor;
    private final MemorySegment buffer = Arena.ofAuto().allocate(BUFFER_BYTES, Long.BYTES);
    private final MemorySegment callState = Libc.newCallState(Arena.ofAuto());

    public Inotify() throws SystemError {
        descriptor = new Libc.Descriptor(Libc.call(Calls.INOTIFY_INIT1, NON_BLOCKING_CLOSE_ON_EXEC));
    }

    /** A folder has one number, however often it is added. */
    public int watch(OpenFile folder) throws SystemError {
        return (int) Libc.call(Calls.INOTIFY_ADD_WATCH, descriptor.number(), folder.self(), ALL | NOT_ONCE_UNLINKED);
    }

    public void unwatch(int watch) {
        Libc.syscall(Calls.INOTIFY_RM_WATCH, descriptor.number(), watch, 0, 0);
    }

    /** Blocks a platform thread until there is something to read, or the time is up. */
    public boolean await(Duration limit) throws SystemError {
        try (Arena arena = Arena.ofConfined()) {
            return Libc.call(
                            Calls.PPOLL,
                            arena.allocateFrom(JAVA_INT, descriptor.number(), 1),
                            1,
                            arena.allocateFrom(JAVA_LONG, limit.toSeconds(), limit.toNanosPart()))
                    > 0;
        }
    }

    /** Reads all that has happened so far. One thread at a time may. */
    public void drain(Consumer<Change> consumer) {
        long length;
        do {
            length = Libc.syscall(callState, Calls.READ, descriptor.number(), buffer.address(), BUFFER_BYTES, 0);
            ByteBuffer raw = buffer.asByteBuffer().order(ByteOrder.nativeOrder());
            for (int at = 0; at < length; at += HEADER_BYTES + raw.getInt(at + 12)) {
                String name = raw.getInt(at + 12) == 0 ? "" : RawText.readTerminated(raw.position(at + HEADER_BYTES));
                consumer.accept(new Change(raw.getInt(at), raw.getInt(at + 4), name));
            }
        } while (length > BUFFER_BYTES / 2);
    }

    @Override
    public void close() {
        descriptor.close();
    }
}
