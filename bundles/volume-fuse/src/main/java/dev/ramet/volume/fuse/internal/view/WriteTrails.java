package dev.ramet.volume.fuse.internal.view;

import dev.ramet.linux.FileHandle;
import dev.ramet.linux.FileStatus;
import dev.ramet.linux.SystemError;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;

/**
 * Notes where guests write while their files are being captured, so that the pass in the pause need not read all of a large
 * file again. A trail counts only while the guests' writes explain every change of the file's times.
 */
public final class WriteTrails {
    private static final int STRIDE_BYTES = 64 * 1024;
    private static final int MAX_STRIDES = 1 << 20;

    private record Trail(FileStatus latest, Set<Long> strides) {}

    /** The stretch from {@code from} up to {@code to}. */
    record Stretch(long from, long to) {}

    /**
     * A file as it is at the start of a new trail.
     *
     * @param written what has changed since the last start, in order; empty if that is not known
     */
    record Start(FileStatus status, Optional<List<Stretch>> written) {}

    private final Map<Long, Trail> trails = new HashMap<>();

    /** As {@link FileHandle#write}. */
    public synchronized int write(FileHandle file, ByteBuffer bytes, long position, boolean atEnd) throws SystemError {
        FileStatus before = file.status();
        Trail trail = trails.remove(idOf(before));
        int written = file.write(bytes, position, atEnd);
        if (trail != null
                && isUnchanged(trail.latest(), before)
                && trail.strides().size() < MAX_STRIDES) {
            long start = atEnd ? before.size() : position;
            LongStream.rangeClosed(start / STRIDE_BYTES, (start + written) / STRIDE_BYTES)
                    .forEach(trail.strides()::add);
            trails.put(idOf(before), new Trail(file.status(), trail.strides()));
        }
        return written;
    }

    /** For any other change, since one that comes within a tick of a write leaves the times as they are. */
    public synchronized void lose(long device, long inode) {
        trails.remove(Metadata.idOf(device, inode));
    }

    /** No write is under way meanwhile. */
    synchronized Start restart(FileHandle file) throws SystemError {
        return restart(file.status());
    }

    synchronized Start restart(FileStatus status) {
        // A small file is as quickly read again.
        Trail trail = status.size() > STRIDE_BYTES
                ? trails.put(idOf(status), new Trail(status, new TreeSet<>()))
                : trails.remove(idOf(status));
        if (trail == null || trail.strides().isEmpty() || !isUnchanged(trail.latest(), status)) {
            return new Start(status, Optional.empty());
        }
        return new Start(
                status,
                Optional.of(trail.strides().stream()
                        .map(stride -> new Stretch(stride * STRIDE_BYTES, (stride + 1) * STRIDE_BYTES))
                        .toList()));
    }

    static boolean isUnchanged(FileStatus before, FileStatus now) {
        return before.changed().equals(now.changed())
                && before.modified().equals(now.modified())
                && before.born().equals(now.born())
                && before.size() == now.size()
                && before.type() == now.type();
    }

    private static long idOf(FileStatus status) {
        return Metadata.idOf(status.device(), status.inode());
    }
}
