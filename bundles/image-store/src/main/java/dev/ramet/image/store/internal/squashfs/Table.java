package dev.ramet.image.store.internal.squashfs;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A metadata table, gathered in a file of its own. A position counts its content, which is later cut into blocks. */
final class Table implements Closeable {
    static final int BLOCK_BYTES = 8192;
    private static final int UNCOMPRESSED = 0x8000;

    private final Path file;
    private final Fields content;

    Table(Path folder) throws IOException {
        file = Files.createTempFile(folder, "table", "");
        content = new Fields(Files.newOutputStream(file));
    }

    Fields content() {
        return content;
    }

    /** Where the block that holds a position begins, from the table's start. */
    static long blockOf(long position) {
        return position / BLOCK_BYTES * (Short.BYTES + BLOCK_BYTES);
    }

    static int offsetOf(long position) {
        return (int) (position % BLOCK_BYTES);
    }

    static long referenceTo(long position) {
        return blockOf(position) << Short.SIZE | offsetOf(position);
    }

    /** Returns where it begins. */
    long appendTo(Fields image) throws IOException {
        content.close();
        long start = image.position();
        try (InputStream in = Files.newInputStream(file)) {
            for (byte[] block = in.readNBytes(BLOCK_BYTES); block.length > 0; block = in.readNBytes(BLOCK_BYTES)) {
                image.u16(UNCOMPRESSED | block.length).bytes(block, block.length);
            }
        }
        return start;
    }

    /** Lists its blocks, for a table that is looked up by number. */
    void appendIndexTo(Fields image, long start) throws IOException {
        for (long position = 0; position < content.position(); position += BLOCK_BYTES) {
            image.u64(start + blockOf(position));
        }
    }

    @Override
    public void close() throws IOException {
        try {
            content.close();
        } finally {
            Files.delete(file);
        }
    }
}
