package dev.ramet.oci.tar;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a sparse file's stored bytes belong, in any of the four forms that GNU tar writes. */
final class SparseMap {
    static final char GNU_FLAG = 'S';

    private static final int MAX_EXTENTS = 1 << 20;
    private static final int MAX_DIGITS = 20;
    private static final int GNU_NUMBER_BYTES = 12;
    private static final int GNU_MAP_OFFSET = 386;
    private static final int GNU_EXTENTS_IN_HEADER = 4;
    private static final int GNU_EXTENTS_IN_BLOCK = 21;
    private static final HeaderBlock.Field GNU_FULL_SIZE = new HeaderBlock.Field(483, GNU_NUMBER_BYTES);

    private record Extent(long start, long end) {}

    private final Deque<Extent> extents = new ArrayDeque<>();
    private final long size;

    private SparseMap(long size) throws IOException {
        if (size < 0) {
            throw damaged();
        }
        this.size = size;
    }

    /** The old GNU form: in the header, and in blocks that follow it. */
    static SparseMap readGnu(HeaderBlock header, InputStream following) throws IOException {
        SparseMap map = new SparseMap(header.number(GNU_FULL_SIZE));
        boolean more = map.addGnu(header, GNU_MAP_OFFSET, GNU_EXTENTS_IN_HEADER);
        while (more) {
            byte[] block = following.readNBytes(HeaderBlock.BYTES);
            if (block.length < HeaderBlock.BYTES) {
                throw damaged();
            }
            more = map.addGnu(new HeaderBlock(block), 0, GNU_EXTENTS_IN_BLOCK);
        }
        return map;
    }

    /** The pax forms: 0.0 and 0.1 in the extended header, 1.0 ahead of the content. Null if the file is not sparse. */
    static @Nullable SparseMap readPax(ExtendedHeader header, InputStream content) throws IOException {
        long size = header.number("GNU.sparse.realsize", header.number("GNU.sparse.size", -1));
        if (size < 0) {
            return null;
        }
        SparseMap map = new SparseMap(size);
        if (header.number("GNU.sparse.major", 0) == 1) {
            map.addLines(content);
            return map;
        }
        List<String> numbers = new ArrayList<>();
        for (ExtendedHeader.Setting setting : header.settings()) {
            switch (setting.key()) {
                case "GNU.sparse.offset", "GNU.sparse.numbytes", "GNU.sparse.map" ->
                    numbers.addAll(List.of(setting.value().split(",")));
                default -> {}
            }
        }
        for (int i = 0; i + 1 < numbers.size(); i += 2) {
            map.add(ExtendedHeader.decimal(numbers.get(i)), ExtendedHeader.decimal(numbers.get(i + 1)));
        }
        return map;
    }

    long size() {
        return size;
    }

    /** The whole file, with zeros for its holes. */
    InputStream expand(InputStream stored, long storedBytes) throws IOException {
        if (extents.stream().mapToLong(extent -> extent.end - extent.start).sum() != storedBytes) {
            throw damaged();
        }
        return new BulkInputStream() {
            private long position;

            @Override
            protected int readSome(byte[] into, int offset, int length) throws IOException {
                while (!extents.isEmpty() && extents.getFirst().end <= position) {
                    extents.removeFirst();
                }
                if (position == size) {
                    return -1;
                }
                Extent next = extents.isEmpty() ? new Extent(size, size) : extents.getFirst();
                int count;
                if (position < next.start) {
                    count = (int) Math.min(length, next.start - position);
                    Arrays.fill(into, offset, offset + count, (byte) 0);
                } else {
                    count = stored.read(into, offset, (int) Math.min(length, next.end - position));
                }
                position += count;
                return count;
            }
        };
    }

    /** Returns whether another block follows. */
    private boolean addGnu(HeaderBlock block, int offset, int count) throws IOException {
        int end = offset + count * 2 * GNU_NUMBER_BYTES;
        for (int at = offset; at < end; at += 2 * GNU_NUMBER_BYTES) {
            HeaderBlock.Field start = new HeaderBlock.Field(at, GNU_NUMBER_BYTES);
            if (!block.text(start).isEmpty()) {
                add(block.number(start), block.number(new HeaderBlock.Field(at + GNU_NUMBER_BYTES, GNU_NUMBER_BYTES)));
            }
        }
        return !block.text(new HeaderBlock.Field(end, 1)).isEmpty();
    }

    private void addLines(InputStream content) throws IOException {
        String count = line(content);
        long consumed = count.length() + 1L;
        for (long left = ExtendedHeader.decimal(count); left > 0; left--) {
            String start = line(content);
            String length = line(content);
            consumed += start.length() + length.length() + 2L;
            add(ExtendedHeader.decimal(start), ExtendedHeader.decimal(length));
        }
        content.skipNBytes(HeaderBlock.paddingAfter(consumed));
    }

    private static String line(InputStream content) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = content.read(); next != '\n'; next = content.read()) {
            if (next < 0 || line.length() == MAX_DIGITS) {
                throw damaged();
            }
            line.append((char) next);
        }
        return line.toString();
    }

    private void add(long start, long length) throws IOException {
        long earliest = extents.isEmpty() ? 0 : extents.getLast().end;
        if (start < earliest || start > size || length < 0 || length > size - start) {
            throw damaged();
        }
        if (extents.size() == MAX_EXTENTS) {
            throw new IOException("a sparse file has more than " + MAX_EXTENTS + " parts");
        }
        extents.add(new Extent(start, start + length));
    }

    private static IOException damaged() {
        return new IOException("the map of a sparse file is damaged");
    }
}
