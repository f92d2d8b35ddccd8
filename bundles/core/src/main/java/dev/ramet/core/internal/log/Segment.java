package dev.ramet.core.internal.log;

import dev.ramet.api.vm.Output;
import dev.ramet.core.internal.link.Offsets;
import dev.ramet.support.Folders;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The format of one log file, version 1: "RLOG", the version, and the offsets that the two streams start at; then
 * entries of a stream byte, a length and that many bytes. Numbers are big-endian.
 */
final class Segment implements Closeable {
    private static final int MAGIC = 0x524C4F47;
    private static final int VERSION = 1;
    private static final int HEADER_BYTES = 24;
    private static final int ENTRY_HEADER_BYTES = 5;
    private static final int MAX_ENTRY_BYTES = 4 << 20;

    // Unlike a FileChannel, it is not closed by an interrupt.
    private final RandomAccessFile file;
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

    Segment(Path path, boolean writable) throws IOException {
        file = new RandomAccessFile(path.toFile(), writable ? "rw" : "r");
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
        if (file.read(header.array()) != HEADER_BYTES || header.getInt() != MAGIC || header.getInt() != VERSION) {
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
        ByteBuffer header = ByteBuffer.allocate(ENTRY_HEADER_BYTES);
        long size = file.length();
        while (position + ENTRY_HEADER_BYTES <= size) {
            file.seek(position);
            file.readFully(header.clear().array());
            Output.Stream stream = header.get() == 0 ? Output.Stream.STDOUT : Output.Stream.STDERR;
            int length = header.getInt();
            if (length <= 0 || length > MAX_ENTRY_BYTES || position + ENTRY_HEADER_BYTES + length > size) {
                break;
            }
            int skipped = Math.clamp(from.of(stream) - offsets.of(stream), 0, length);
            position += ENTRY_HEADER_BYTES + length;
            offsets = offsets.plus(stream, length);
            if (skipped < length) {
                byte[] bytes = new byte[length - skipped];
                file.seek(position - bytes.length);
                file.readFully(bytes);
                return Optional.of(new Output(stream, ByteBuffer.wrap(bytes)));
            }
        }
        return Optional.empty();
    }

    /** Moves to the end, cutting off an entry that a crash left half written. */
    void seekToEnd() throws IOException {
        read(new Offsets(Long.MAX_VALUE, Long.MAX_VALUE));
        file.setLength(position);
    }

    void append(Output output) throws IOException {
        int length = output.bytes().remaining();
        ByteBuffer entry = ByteBuffer.allocate(ENTRY_HEADER_BYTES + length)
                .put((byte) (output.stream() == Output.Stream.STDOUT ? 0 : 1))
                .putInt(length)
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
