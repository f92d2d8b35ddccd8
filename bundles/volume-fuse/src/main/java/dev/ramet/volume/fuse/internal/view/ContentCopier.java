package dev.ramet.volume.fuse.internal.view;

import dev.ramet.linux.FileHandle;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SparseFiles;
import dev.ramet.linux.SystemError;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** Copies the bytes of files into a new pack, except for zeros and for the pages that an earlier copy has already. */
record ContentCopier(Packs packs, TreeWriter writer, Set<Long> reusable) {
    private static final int PAGE_BYTES = SparseFiles.PAGE_BYTES;
    private static final int CHUNK_BYTES = 64 * PAGE_BYTES;
    private static final byte[] ZEROS = new byte[PAGE_BYTES];

    boolean canReuse(Collection<Extents.Extent> extents) {
        return extents.stream()
                .allMatch(extent -> reusable.contains(extent.place().pack()));
    }

    /** Appends the extents of one stretch of a file to those of what lies before it. */
    void copy(FileHandle file, long from, long to, Extents earlier, Extents copied) throws IOException {
        for (long at = from; at < to; at += CHUNK_BYTES) {
            if (Thread.currentThread().isInterrupted()) {
                throw new IOException("it was cancelled");
            }
            // Looking for the holes of a small file would take longer than reading them.
            if (to - at > CHUNK_BYTES) {
                at = Math.max(at, nextData(file, at) / PAGE_BYTES * PAGE_BYTES);
            }
            if (at >= to) {
                return;
            }
            copyChunk(file.read(at, (int) Math.min(CHUNK_BYTES, to - at)), at, earlier, copied);
        }
    }

    private void copyChunk(byte[] bytes, long position, Extents earlier, Extents copied) throws IOException {
        boolean comparable = !earlier.within(position, position + bytes.length).isEmpty();
        byte[] before = new byte[comparable ? bytes.length : 0];
        packs.fill(before, position, earlier);
        int unwritten = 0;
        for (int page = 0; page < bytes.length; page += PAGE_BYTES) {
            int end = Math.min(bytes.length, page + PAGE_BYTES);
            List<Extents.Extent> same = List.of();
            if (!Arrays.equals(bytes, page, end, ZEROS, 0, end - page)) {
                if (!comparable || !Arrays.equals(bytes, page, end, before, page, end)) {
                    continue;
                }
                same = earlier.within(position + page, position + end);
            }
            if (canReuse(same)) {
                store(bytes, unwritten, page, position, copied);
                same.forEach(copied::append);
                unwritten = end;
            }
        }
        store(bytes, unwritten, bytes.length, position, copied);
    }

    private void store(byte[] bytes, int from, int to, long position, Extents copied) throws IOException {
        if (from < to) {
            copied.append(new Extents.Extent(position + from, writer.append(ByteBuffer.wrap(bytes, from, to - from))));
        }
    }

    private static long nextData(FileHandle file, long position) {
        try {
            return file.seek(position, OpenFile.SEEK_DATA);
        } catch (SystemError e) {
            return e.number() == SystemError.ENXIO ? Long.MAX_VALUE : position;
        }
    }
}
