package dev.ramet.volume.fuse.internal.view;

import dev.ramet.api.volume.ShareCapturing;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Folders;
import dev.ramet.support.Struct;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;

/** Writes a tree: one new pack, and an index that may point into older packs in the same folder too. */
public final class TreeWriter implements AutoCloseable {
    private static final int COPY_BYTES = 1 << 20;
    /** Some file systems number their files up to the very end, which would leave no room above. */
    static final long MAX_COUNTED_INODE = 1L << 62;

    private final Path folder;
    private final long pack = ThreadLocalRandom.current().nextLong();
    private final FileChannel out;
    private final SortedMap<Long, Extents.Place> rows = new TreeMap<>();
    private final Map<Long, Long> usedBytes = new TreeMap<>();
    private long size;
    private long freeInode;

    TreeWriter(Path folder) throws IOException {
        this.folder = folder;
        out = SparseFiles.create(folder.resolve(Packs.nameOf(pack)), 0);
    }

    /** The copy has one pack, with nothing in it that the tree does not use. */
    public static void copy(Path from, Path to) throws IOException {
        try (Tree tree = new Tree(from);
                Packs packs = new Packs(from);
                TreeWriter writer = new TreeWriter(to)) {
            for (long number = 0; number < tree.count; number++) {
                Inode inode = packs.inode(Extents.Place.read(tree.row(number).position(Long.BYTES)));
                Extents moved = new Extents();
                for (Extents.Extent extent : inode.extents.all()) {
                    for (long at = extent.start(); at < extent.end(); at += COPY_BYTES) {
                        byte[] bytes =
                                packs.read(extent.clipped(at, at + COPY_BYTES).place());
                        moved.append(new Extents.Extent(at, writer.append(ByteBuffer.wrap(bytes))));
                    }
                }
                inode.extents = moved;
                writer.enter(inode, writer.append(inode));
            }
            writer.finish();
        }
    }

    long pack() {
        return pack;
    }

    Extents.Place append(ByteBuffer bytes) throws IOException {
        Extents.Place place = new Extents.Place(pack, size, bytes.remaining());
        SparseFiles.write(out, size, bytes);
        size += place.length();
        return place;
    }

    Extents.Place append(Inode inode) throws IOException {
        return append(ByteBuffer.wrap(inode.writeTo(new Struct()).toBytes()));
    }

    /** Makes an inode that is stored at this place part of the tree. */
    void enter(Inode inode, Extents.Place place) {
        rows.put(inode.metadata.id(), place);
        usedBytes.merge(place.pack(), place.length(), Long::sum);
        inode.extents
                .all()
                .forEach(extent ->
                        usedBytes.merge(extent.place().pack(), extent.place().length(), Long::sum));
        if (inode.metadata.inode < MAX_COUNTED_INODE) {
            freeInode = Math.max(freeInode, inode.metadata.inode + 1);
        }
    }

    /** Writes the index, and deletes the packs that it does not use. */
    void finish() throws IOException {
        Struct index = new Struct()
                .u32(Tree.MAGIC)
                .u32(Tree.VERSION)
                .u64(freeInode)
                .u64(rows.size())
                .u32(usedBytes.size());
        rows.forEach((id, place) -> place.writeTo(index.u64(id)));
        usedBytes.forEach((used, bytes) -> index.u64(used).u64(bytes));
        List<String> needed = usedBytes.keySet().stream().map(Packs::nameOf).toList();
        for (Path file : Folders.list(folder)) {
            String name = String.valueOf(file.getFileName());
            if (name.startsWith(ShareCapturing.FILE_PREFIX) && !needed.contains(name)) {
                Files.delete(file);
            }
        }
        Files.write(folder.resolve(Tree.FILE), index.toBytes());
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
