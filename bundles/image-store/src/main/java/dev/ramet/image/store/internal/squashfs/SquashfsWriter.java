package dev.ramet.image.store.internal.squashfs;

import dev.ramet.oci.tar.FileType;
import dev.ramet.oci.tar.Metadata;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;

/**
 * Writes one image, each folder after all that is in it. The same calls always give the same bytes.
 *
 * <p>{@code mksquashfs} is not used, because it needs an unpacked tree, whose owners and device nodes only root can make, or one
 * merged tar stream, which would be a second copy of the image. Its output also differs from one version to the next.
 */
public final class SquashfsWriter implements AutoCloseable {
    /** For a table, a fragment or a set of attributes. */
    static final int ABSENT = -1;

    private static final int MAGIC = 0x73717368;
    private static final int SUPERBLOCK_BYTES = 96;
    /** It must name one that the kernel has, though nothing is compressed. */
    private static final int GZIP = 1;
    /** Inodes, data, fragments, attributes and ids are uncompressed, and there are no fragments. */
    private static final int FLAGS = 1 | 1 << 1 | 1 << 3 | 1 << 8 | 1 << 11 | 1 << 4;
    /** A drive ends with a whole page. */
    private static final int ALIGNMENT = 4096;

    private final Path file;
    private final Undo resources;
    private final Fields image;
    private final InodeTable inodes;
    private final Table listings;
    private final byte[] buffer = new byte[Content.BLOCK_BYTES];
    private int lastNumber;

    /** Until it is closed, it keeps its tables beside the file. */
    public SquashfsWriter(Path file) throws IOException {
        this.file = file;
        try (Undo undo = new Undo()) {
            image = new Fields(Files.newOutputStream(file));
            undo.add(image);
            image.bytes(buffer, SUPERBLOCK_BYTES);
            listings = newTable(file, undo);
            inodes = new InodeTable(
                    newTable(file, undo),
                    new OwnerTable(newTable(file, undo)),
                    new AttributeTable(newTable(file, undo), newTable(file, undo)));
            resources = undo.handOver();
        }
    }

    /** A folder takes its number early, since its subfolders record it. */
    public int newNumber() {
        return ++lastNumber;
    }

    /** Adds anything but a folder. It has this many names. */
    public Stored add(Metadata entry, int links, InputStream content) throws IOException {
        return entry.type() == FileType.FILE
                ? inodes.addFile(entry, newNumber(), links, Content.write(content, entry.size(), buffer, image))
                : inodes.addSpecial(entry, newNumber(), links);
    }

    /** The children are in the order of their names. The root is its own parent. */
    public Stored addFolder(Metadata folder, int number, int parent, List<Map.Entry<String, Stored>> children)
            throws IOException {
        long subfolders = children.stream()
                .filter(child -> child.getValue().type() == FileType.FOLDER)
                .count();
        return inodes.addFolder(folder, number, parent, subfolders, Listing.write(children, listings.content()));
    }

    public void finish(Stored root) throws IOException {
        long inodeTable = inodes.table().appendTo(image);
        long directoryTable = listings.appendTo(image);
        long fragmentTable = image.position();
        long ownerTable = inodes.owners().appendTo(image);
        long attributeTable = inodes.attributes().appendTo(image);
        long end = image.position();
        image.bytes(new byte[ALIGNMENT], Math.floorMod(-end, ALIGNMENT)).close();
        try (Fields superblock = new Fields(Files.newOutputStream(file, StandardOpenOption.WRITE))) {
            superblock
                    .u32(MAGIC)
                    .u32(lastNumber)
                    .u32(/* time */ 0)
                    .u32(Content.BLOCK_BYTES)
                    .u32(/* fragments */ 0);
            superblock
                    .u16(GZIP)
                    .u16(Content.BLOCK_BITS)
                    .u16(FLAGS)
                    .u16(inodes.owners().count())
                    .u16(4)
                    .u16(0);
            superblock
                    .u64(Table.referenceTo(root.position()))
                    .u64(end)
                    .u64(ownerTable)
                    .u64(attributeTable);
            superblock.u64(inodeTable).u64(directoryTable).u64(fragmentTable).u64(/* export table */ ABSENT);
        }
    }

    @Override
    public void close() {
        resources.close();
    }

    private static Table newTable(Path beside, Undo undo) throws IOException {
        Table table = new Table(beside.resolveSibling(""));
        undo.add(table);
        return table;
    }
}
