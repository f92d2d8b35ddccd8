package dev.ramet.core.internal.log;

import dev.ramet.api.vm.Output;
import dev.ramet.core.internal.model.Offsets;
import dev.ramet.support.Folders;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/**
 * The format of one log file, version 2: "RLOG", the version, and the offsets that the two streams start at; then
 * entries of a flags byte, a length, the time in nanoseconds since 1970, and the bytes. Numbers are big-endian.
 *
 * <p>The entries of version 1 have no time, and lack its flag, so such a file is carried on as version 2. {@code
 * native/keeper/output_log.c} writes it while no daemon runs.
 */
final class Segment implements Closeable {
    private static final int MAGIC = 0x524C4F47;
    private static final int VERSION = 2;
    private static final int HEADER_BYTES = 24;
    private static final int ENTRY_HEADER_BYTES = 5;
    private static final int MAX_ENTRY_BYTES = 4 << 20;
    private static final int STDERR_FLAG = 1;
    private static final int TIME_FLAG = 2;

    // Unlike a FileChannel, it is not closed by an interrupt.
    private final RandomAccessFile file;
    private final int version;
    private long position = HEADER_BYTES;
    private Offsets offsets;

    static void create(Path path, Offsets start) throws IOException {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES)
                .putInt(MAGIC)
                .putInt(VERSION)
                .putLong(start.stdout())
                .putLong(start.stderr());
        Folders.replace(path, header.array(), false);
    }

    static Segment forReading(Path path) throws IOException {
        return new Segment(path, "r");
    }

    /** Cuts off an entry that a crash left half written. */
    static Segment forAppending(Path path) throws IOException {
        Segment segment = new Segment(path, "rw");
        try {
            segment.skipAll();
            segment.file.setLength(segment.position);
            if (segment.version < VERSION) {
                segment.file.seek(Integer.BYTES);
                segment.file.write(
                        ByteBuffer.allocate(Integer.BYTES).putInt(VERSION).array());
            }
            return segment;
        } catch (IOException e) {
            segment.close();
            throw e;
        }
    }

    static Offsets endOf(Path path) throws IOException {
        try (Segment segment = forReading(path)) {
            segment.skipAll();
            return segment.offsets;
        }
    }

    private Segment(Path path, String mode) throws IOException {
        file = new RandomAccessFile(path.toFile(), mode);
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
        version = file.read(header.array()) == HEADER_BYTES && header.getInt() == MAGIC ? header.getInt() : 0;
        if (version < 1 || version > VERSION) {
            file.close();
            throw new IOException(path + " is damaged, or from a newer Ramet");
        }
        offsets = new Offsets(header.getLong(), header.getLong());
    }

    /** How far the streams have got at the current position. */
    Offsets offsets() {
        return offsets;
    }

    long position() {
        return position;
    }

    /** The next whole entry, less what lies before {@code from}. */
    Optional<Output> read(Offsets from) throws IOException {
        ByteBuffer header = ByteBuffer.allocate(ENTRY_HEADER_BYTES + Long.BYTES);
        long size = file.length();
        while (position + ENTRY_HEADER_BYTES <= size) {
            file.seek(position);
            file.readFully(header.clear().array(), 0, (int) Math.min(header.capacity(), size - position));
            int flags = header.get();
            Output.Stream stream = (flags & STDERR_FLAG) == 0 ? Output.Stream.STDOUT : Output.Stream.STDERR;
            int length = header.getInt();
            Instant time = (flags & TIME_FLAG) == 0 ? null : Instant.EPOCH.plusNanos(header.getLong());
            if (length <= 0 || length > MAX_ENTRY_BYTES || position + header.position() + length > size) {
                break;
            }
            int skipped = Math.clamp(from.of(stream) - offsets.of(stream), 0, length);
            position += header.position() + length;
            offsets = offsets.plus(stream, length);
            if (skipped < length) {
                byte[] bytes = new byte[length - skipped];
                file.seek(position - bytes.length);
                file.readFully(bytes);
                return Optional.of(new Output(stream, ByteBuffer.wrap(bytes), time));
            }
        }
        return Optional.empty();
    }

    private void skipAll() throws IOException {
        read(new Offsets(Long.MAX_VALUE, Long.MAX_VALUE));
    }

    void append(Output output, Instant time) throws IOException {
        int length = output.bytes().remaining();
        ByteBuffer entry = ByteBuffer.allocate(ENTRY_HEADER_BYTES + Long.BYTES + length)
                .put((byte) (TIME_FLAG | (output.stream() == Output.Stream.STDOUT ? 0 : STDERR_FLAG)))
                .putInt(length)
                .putLong(ChronoUnit.NANOS.between(Instant.EPOCH, time))
                .put(output.bytes());
        file.seek(position);
        file.write(entry.array());
        position += entry.capacity();
        offsets = offsets.plus(output.stream(), length);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
