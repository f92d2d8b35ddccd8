package dev.ramet.image.store.internal.squashfs;

import dev.ramet.oci.tar.FileType;
import dev.ramet.oci.tar.Metadata;
import java.io.IOException;

/** Writes inodes, all in their extended forms. */
record InodeTable(Table table, OwnerTable owners, AttributeTable attributes) {
    private static final int EXTENDED = 7;
    /** A folder's size counts "." and "..", which are not stored. */
    private static final int DOTS_BYTES = 3;

    static int codeOf(FileType type) {
        return switch (type) {
            case FOLDER -> 1;
            case FILE -> 2;
            case SYMLINK -> 3;
            case BLOCK_DEVICE -> 4;
            case CHARACTER_DEVICE -> 5;
            case FIFO -> 6;
            case HARD_LINK -> throw new IllegalArgumentException("a hard link has no inode of its own");
        };
    }

    Stored addFolder(Metadata folder, int number, int parent, long subfolders, Listing listing) throws IOException {
        Stored stored = begin(folder, number);
        Fields out = table.content();
        out.u32(2 + subfolders)
                .u32(DOTS_BYTES + listing.bytes())
                .u32(Table.blockOf(listing.position()))
                .u32(parent)
                .u16(listing.index().size())
                .u16(Table.offsetOf(listing.position()))
                .u32(attributes.numberOf(folder.xattrs()));
        for (Listing.Mark mark : listing.index()) {
            out.u32(mark.position() - listing.position())
                    .u32(Table.blockOf(mark.position()))
                    .u32(mark.name().length() - 1)
                    .text(mark.name());
        }
        return stored;
    }

    Stored addFile(Metadata file, int number, int links, Content content) throws IOException {
        Stored stored = begin(file, number);
        content.listBlocks(table.content()
                .u64(content.start())
                .u64(content.size())
                .u64(content.sparseBytes())
                .u32(links)
                .u32(SquashfsWriter.ABSENT)
                .u32(0)
                .u32(attributes.numberOf(file.xattrs())));
        return stored;
    }

    /** A symbolic link, a device or a FIFO. */
    Stored addSpecial(Metadata file, int number, int links) throws IOException {
        Stored stored = begin(file, number);
        Fields out = table.content().u32(links);
        if (file.type() == FileType.SYMLINK) {
            out.u32(file.linkTarget().length()).text(file.linkTarget());
        } else if (file.type().isDevice()) {
            out.u32((file.deviceMinor() & 0xFF) | file.deviceMajor() << 8 | (file.deviceMinor() & ~0xFF) << 12);
        }
        out.u32(attributes.numberOf(file.xattrs()));
        return stored;
    }

    private Stored begin(Metadata file, int number) throws IOException {
        Stored stored = new Stored(table.content().position(), number, file.type());
        table.content()
                .u16(EXTENDED + codeOf(file.type()))
                .u16(file.mode())
                .u16(owners.placeOf(file.uid()))
                .u16(owners.placeOf(file.gid()))
                .u32(file.modified())
                .u32(number);
        return stored;
    }
}
