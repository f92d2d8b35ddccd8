package dev.ramet.volume.fuse.internal;

import java.util.OptionalLong;

/**
 * Knows the files that programs map as memory which they share. Each kernel has its own pages of such a file, so only one guest,
 * or the host, can use it at a time. The programs announce themselves by a lock on one byte, which is where the others are kept out.
 */
final class SharedMemory {
    /** Of the index of a SQLite database in WAL mode. */
    private static final long SQLITE_BYTE = 128;

    /** Of LMDB's table of readers. */
    private static final long LMDB_BYTE = 0;

    private SharedMemory() {}

    /** The byte that every user of the file holds a lock on; empty for any other file. */
    static OptionalLong presenceByte(Node file) {
        for (Node.Name name : file.names) {
            if (name.name().endsWith("-shm")) {
                return OptionalLong.of(SQLITE_BYTE);
            }
            if (name.name().equals("lock.mdb") || name.name().endsWith("-lock")) {
                return OptionalLong.of(LMDB_BYTE);
            }
        }
        return OptionalLong.empty();
    }
}
