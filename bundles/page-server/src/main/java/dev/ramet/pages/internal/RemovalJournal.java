package dev.ramet.pages.internal;

import dev.ramet.api.memory.CloneMemory;
import dev.ramet.linux.FaultQueue;
import dev.ramet.linux.MappedFile;
import dev.ramet.linux.SparseFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;

/**
 * The pages that a guest has given back, which must read as zeros from then on. Reading a removal lets the VMM go on, and
 * it is never repeated. So the kernel delivers events straight into this mapped file, where a crash cannot lose them.
 *
 * <p>The file: a version, a word that says whether everything has been copied, the latest events, and a bitmap.
 */
final class RemovalJournal implements AutoCloseable {
    static final int MAX_EVENTS = 64;

    private static final String FILE = "pages.journal";
    private static final long VERSION = 1;
    private static final int COMPLETE_AT = 8;
    private static final int EVENTS_AT = 64;
    private static final int BITMAP_AT = EVENTS_AT + MAX_EVENTS * FaultQueue.EVENT_BYTES;

    private final MappedFile file;

    RemovalJournal(CloneMemory clone) throws IOException {
        file = new MappedFile(clone.folder().resolve(FILE), true);
        if (file.getLong(0) != VERSION) {
            file.close();
            throw new IOException("the clone's " + FILE + " is of another format; upgrade Ramet");
        }
    }

    /** It is written out in full, so that a disk that fills later cannot fail it. */
    static void create(CloneMemory clone) throws IOException {
        int words =
                Math.toIntExact(Math.ceilDiv(Files.size(clone.snapshot().file()) / SparseFiles.PAGE_BYTES, Long.SIZE));
        Files.write(
                clone.folder().resolve(FILE),
                ByteBuffer.allocate(BITMAP_AT + words * Long.BYTES)
                        .order(ByteOrder.nativeOrder())
                        .putLong(VERSION)
                        .array());
    }

    long eventsAddress() {
        return file.address() + EVENTS_AT;
    }

    int kind(int event) {
        return (int) word(event, 0) & 0xFF;
    }

    long word(int event, int index) {
        return file.getLong(EVENTS_AT + (long) event * FaultQueue.EVENT_BYTES + (long) index * Long.BYTES);
    }

    void remove(int first, int end) {
        for (int page = first; page < end; page++) {
            file.setLong(wordOf(page), file.getLong(wordOf(page)) | 1L << page);
        }
    }

    boolean isRemoved(int page) {
        return (file.getLong(wordOf(page)) >> page & 1) != 0;
    }

    boolean isComplete() {
        return file.getLong(COMPLETE_AT) != 0;
    }

    void markComplete() {
        file.setLong(COMPLETE_AT, 1);
    }

    @Override
    public void close() {
        file.close();
    }

    private static long wordOf(int page) {
        return BITMAP_AT + (long) (page / Long.SIZE) * Long.BYTES;
    }
}
