package dev.ramet.topology.internal;

import dev.ramet.linux.DiskUsage;
import dev.ramet.support.Folders;
import dev.ramet.support.service.PodSnapshots.CacheUsage;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;

/**
 * The folder in which a node's pods share snapshots. An entry is a folder that appears by a rename. Each key has two bytes of one lock
 * file: pods that use the entry share the first, and the one that fills it holds the second. The kernel lets go for a pod that is killed.
 */
final class NodeCache implements AutoCloseable {
    static final int KEY_DIGITS = 32;

    private static final String UNFINISHED = ".unfinished";

    /** Writes an entry's content into an empty folder. */
    interface Filler {
        void fill(Path draft) throws IOException;
    }

    private final Path entries;
    private final FileChannel locks;

    NodeCache(Path root) throws IOException {
        // Snapshots hold their guests' memory, which the node's other users must not read.
        entries = Files.createDirectories(
                root.toRealPath().resolve("snapshots"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        locks = FileChannel.open(
                entries.resolve(".locks"),
                StandardOpenOption.CREATE,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE);
    }

    /** Returns the entry, which is not evicted before this cache is closed. Of pods that ask at once, one fills it and the others wait. */
    Path use(String key, Filler filler) throws IOException {
        Path entry = entries.resolve(key);
        locks.lock(useByte(key), 1, true);
        try (FileLock _ = locks.lock(useByte(key) + 1, 1, false)) {
            if (!Files.exists(entry)) {
                Path draft = entries.resolve(key + UNFINISHED);
                Folders.delete(draft);
                try {
                    filler.fill(Files.createDirectory(draft));
                    Folders.publish(draft, entry);
                } finally {
                    Folders.delete(draft);
                }
            }
        }
        return Files.setLastModifiedTime(entry, FileTime.from(Instant.now()));
    }

    CacheUsage trim(long maxBytes) throws IOException {
        record Entry(Path folder, String name, long bytes, long usedMillis) {}
        List<Entry> oldestFirst = new ArrayList<>();
        for (Path folder : Folders.list(entries)) {
            String name = String.valueOf(folder.getFileName());
            if (name.matches("[0-9a-f]{" + KEY_DIGITS + "}.*")) {
                oldestFirst.add(new Entry(
                        folder, name, DiskUsage.of(folder), folder.toFile().lastModified()));
            }
        }
        oldestFirst.sort(Comparator.comparingLong(Entry::usedMillis));
        long bytes = oldestFirst.stream().mapToLong(Entry::bytes).sum();
        int kept = 0;
        int inUse = 0;
        int evicted = 0;
        for (Entry entry : oldestFirst) {
            boolean whole = !entry.name().endsWith(UNFINISHED);
            try (FileLock unused = locks.tryLock(useByte(entry.name()), 1, false)) {
                if (unused != null && (!whole || bytes > maxBytes)) {
                    discard(entry.folder(), whole);
                    bytes -= entry.bytes();
                    evicted += whole ? 1 : 0;
                } else if (whole) {
                    kept++;
                    inUse += unused == null ? 1 : 0;
                }
            }
        }
        return new CacheUsage(kept, inUse, bytes, evicted);
    }

    @Override
    public void close() throws IOException {
        locks.close();
    }

    /** A whole entry is renamed first, so that a crash leaves no part of it to be taken for all. */
    private static void discard(Path folder, boolean whole) throws IOException {
        Path doomed = whole ? Path.of(folder + UNFINISHED) : folder;
        if (whole) {
            Folders.delete(doomed);
            Files.move(folder, doomed);
        }
        Folders.delete(doomed);
    }

    private static long useByte(String key) {
        return HexFormat.fromHexDigitsToLong(key, 0, 15) * 2;
    }
}
