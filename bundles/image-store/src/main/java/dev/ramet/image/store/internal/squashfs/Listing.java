package dev.ramet.image.store.internal.squashfs;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A folder's names in the directory table.
 *
 * @param index lets the kernel skip to the right block of a long listing
 */
record Listing(long position, long bytes, List<Mark> index) {
    private static final int MAX_RUN = 256;

    /** A run that begins with this name, at this position of the table. */
    record Mark(long position, String name) {}

    /** Names go in runs, whose inodes share a block and have numbers close to the first one's. */
    static Listing write(List<Map.Entry<String, Stored>> children, Fields table) throws IOException {
        long start = table.position();
        long marked = start;
        List<Mark> index = new ArrayList<>();
        for (int from = 0, to; from < children.size(); from = to) {
            Stored first = children.get(from).getValue();
            for (to = from + 1;
                    to < children.size()
                            && to - from < MAX_RUN
                            && isNear(first, children.get(to).getValue()); ) {
                to++;
            }
            if (table.position() - marked >= Table.BLOCK_BYTES) {
                marked = table.position();
                index.add(new Mark(marked, children.get(from).getKey()));
            }
            table.u32(to - from - 1).u32(Table.blockOf(first.position())).u32(first.number());
            for (Map.Entry<String, Stored> child : children.subList(from, to)) {
                Stored inode = child.getValue();
                table.u16(Table.offsetOf(inode.position()))
                        .u16(inode.number() - first.number())
                        .u16(InodeTable.codeOf(inode.type()))
                        .u16(child.getKey().length() - 1)
                        .text(child.getKey());
            }
        }
        return new Listing(start, table.position() - start, index);
    }

    private static boolean isNear(Stored first, Stored other) {
        return Table.blockOf(other.position()) == Table.blockOf(first.position())
                && Math.abs(other.number() - first.number()) <= Short.MAX_VALUE;
    }
}
