package dev.ramet.volume.fuse.internal;

import dev.ramet.linux.OpenFile;
import dev.ramet.support.Folders;
import dev.ramet.support.Struct;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What the next server must know, as a log of keys and values in which the last value counts and an empty one deletes. It
 * outlives a killed daemon, not the host: a VM does not either.
 */
final class Journal implements AutoCloseable {
    private static final String FILE = "journal";
    private static final int MAGIC = 0x464D4152;
    private static final int VERSION = 1;
    private static final int RECORD_HEAD_BYTES = 13;
    private static final long SLACK_BYTES = 1 << 20;

    /** The tables, by their stored numbers. */
    static final int NODES = 1;

    static final int HANDLES = 2;
    static final int LOCKS = 3;
    static final int REPLIES = 4;

    private record Key(int table, long id) {}

    private final Path file;
    private final boolean isNew;
    private Map<Key, byte[]> found;
    private Struct pending = new Struct();
    private OpenFile log;
    private long size;
    private long compactAt;

    Journal(Path folder) throws IOException {
        file = folder.resolve(FILE);
        isNew = !Files.exists(file);
        found = read(file);
        log = rewrite(found);
    }

    /** Whether no server has been here before. */
    boolean isNew() {
        return isNew;
    }

    /** What an earlier server left in a table. Once all are taken, they are let go of. */
    Map<Long, ByteBuffer> take(int table) {
        Map<Long, ByteBuffer> taken = new LinkedHashMap<>();
        Map<Key, byte[]> rest = new LinkedHashMap<>();
        found.forEach((key, value) -> {
            if (key.table() == table) {
                taken.put(key.id(), ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN));
            } else {
                rest.put(key, value);
            }
        });
        found = rest;
        return taken;
    }

    void put(int table, long id, Struct value) {
        pending.u8(table).u64(id).u32(value.size()).then(value);
    }

    void remove(int table, long id) {
        put(table, id, new Struct());
    }

    /** If the disk is full, the records are kept for the next try. */
    void flush() throws IOException {
        if (pending.size() == 0) {
            return;
        }
        if (log.write(ByteBuffer.wrap(pending.toBytes()), size, false) < pending.size()) {
            throw new IOException("no room for the journal");
        }
        size += pending.size();
        pending = new Struct();
        if (size > compactAt) {
            OpenFile compact = rewrite(read(file));
            log.close();
            log = compact;
        }
    }

    void saveForClones(Path folder) throws IOException {
        flush();
        Files.write(folder.resolve(FILE), encode(read(file)));
    }

    @Override
    public void close() {
        log.close();
    }

    /** By rename, since a clone's file is its snapshot's. */
    private OpenFile rewrite(Map<Key, byte[]> entries) throws IOException {
        byte[] content = encode(entries);
        Folders.replace(file, content, false);
        size = content.length;
        compactAt = 2 * size + SLACK_BYTES;
        return OpenFile.open(file, OpenFile.WRITE);
    }

    private static byte[] encode(Map<Key, byte[]> entries) {
        Struct content = new Struct().u32(MAGIC).u32(VERSION);
        entries.forEach((key, value) ->
                content.u8(key.table()).u64(key.id()).u32(value.length).bytes(value));
        return content.toBytes();
    }

    private static Map<Key, byte[]> read(Path file) throws IOException {
        Map<Key, byte[]> entries = new LinkedHashMap<>();
        if (!Files.exists(file)) {
            return entries;
        }
        ByteBuffer raw = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
        if (raw.remaining() < 8 || raw.getInt() != MAGIC) {
            throw new IOException("its journal is damaged");
        }
        if (raw.getInt() > VERSION) {
            throw new IOException("its journal has a newer format; upgrade Ramet");
        }
        while (raw.remaining() >= RECORD_HEAD_BYTES) {
            Key key = new Key(raw.get(), raw.getLong());
            int length = raw.getInt();
            if (length < 0 || length > raw.remaining()) {
                break;
            }
            byte[] value = new byte[length];
            raw.get(value);
            entries.compute(key, (_, _) -> length == 0 ? null : value);
        }
        return entries;
    }
}
