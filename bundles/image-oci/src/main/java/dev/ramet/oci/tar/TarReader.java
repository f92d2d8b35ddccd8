package dev.ramet.oci.tar;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads V7, POSIX and GNU tar streams. It reads nothing ahead, and leaves the stream open.
 *
 * <p>Commons Compress is not used, because it turns names and extended attributes into UTF-8 text. In an image they are bytes:
 * {@code security.capability} is binary, and a name may be in any encoding.
 */
public final class TarReader {
    private static final int MAX_EXTENSION_BYTES = 1 << 20;
    private static final char GNU_LONG_NAME = 'L';
    private static final char GNU_LONG_LINK = 'K';
    private static final char GLOBAL_HEADER = 'g';

    private final InputStream in;
    private Slice stored;
    private InputStream content;
    private int padding;

    public TarReader(InputStream in) {
        this.in = in;
        this.stored = new Slice(in, 0);
        this.content = stored;
    }

    /** The next member, or null at the end. */
    public @Nullable TarEntry next() throws IOException {
        ExtendedHeader extended = new ExtendedHeader();
        long extensionBytes = 0;
        for (HeaderBlock header = nextHeader(); header != null; header = nextHeader()) {
            char flag = header.flag();
            if (flag != ExtendedHeader.FLAG
                    && flag != GNU_LONG_NAME
                    && flag != GNU_LONG_LINK
                    && flag != GLOBAL_HEADER) {
                return member(header, extended);
            }
            begin(header.number(HeaderBlock.SIZE));
            if (stored.remaining() > MAX_EXTENSION_BYTES - extensionBytes) {
                throw new IOException("an entry has more than 1 MiB of extended tar headers");
            }
            extensionBytes += stored.remaining();
            String text = new String(stored.readAllBytes(), ISO_8859_1);
            switch (flag) {
                case ExtendedHeader.FLAG -> extended.parse(text);
                case GNU_LONG_NAME -> extended.add("path", text.split("\0", 2)[0]);
                case GNU_LONG_LINK -> extended.add("linkpath", text.split("\0", 2)[0]);
                default -> {} // Container engines ignore global headers too.
            }
        }
        if (!extended.settings().isEmpty()) {
            throw Slice.cutShort();
        }
        return null;
    }

    /** The current member's bytes, with zeros for holes. Not to be closed. */
    public InputStream content() {
        return content;
    }

    private @Nullable HeaderBlock nextHeader() throws IOException {
        stored.skipRest();
        // Some image builders stop after the last byte of content, with no padding and no end marker.
        in.readNBytes(padding);
        padding = 0;
        byte[] block = in.readNBytes(HeaderBlock.BYTES);
        HeaderBlock header = new HeaderBlock(Arrays.copyOf(block, HeaderBlock.BYTES));
        if (header.isBlank()) {
            return null;
        }
        header.verifyChecksum();
        if (block.length < HeaderBlock.BYTES) {
            throw Slice.cutShort();
        }
        return header;
    }

    private void begin(long size) throws IOException {
        if (size < 0) {
            throw new IOException("a tar header has a negative size");
        }
        stored = new Slice(in, size);
        content = stored;
        padding = HeaderBlock.paddingAfter(size);
    }

    private TarEntry member(HeaderBlock header, ExtendedHeader extended) throws IOException {
        String path =
                extended.text("GNU.sparse.name").or(() -> extended.text("path")).orElseGet(header::path);
        FileType type = type(header.flag(), path);
        long size = 0;
        if (type == FileType.FILE) {
            size = beginFile(header, extended);
        } else {
            begin(0);
        }
        boolean link = type == FileType.SYMLINK || type == FileType.HARD_LINK;
        return new TarEntry(
                path,
                new Metadata(
                        type,
                        (int) (header.number(HeaderBlock.MODE) & 07777),
                        extended.number("uid", header.number(HeaderBlock.UID)),
                        extended.number("gid", header.number(HeaderBlock.GID)),
                        extended.number("mtime", header.number(HeaderBlock.MODIFIED)),
                        size,
                        link ? extended.text("linkpath").orElseGet(() -> header.text(HeaderBlock.LINK_TARGET)) : "",
                        type.isDevice()
                                ? Math.clamp(header.number(HeaderBlock.DEVICE_MAJOR), -1, Integer.MAX_VALUE)
                                : 0,
                        type.isDevice()
                                ? Math.clamp(header.number(HeaderBlock.DEVICE_MINOR), -1, Integer.MAX_VALUE)
                                : 0,
                        extended.xattrs()));
    }

    /** Returns the file's full size. */
    private long beginFile(HeaderBlock header, ExtendedHeader extended) throws IOException {
        begin(extended.number("size", header.number(HeaderBlock.SIZE)));
        SparseMap sparse = header.flag() == SparseMap.GNU_FLAG
                ? SparseMap.readGnu(header, in)
                : SparseMap.readPax(extended, stored);
        if (sparse == null) {
            return stored.remaining();
        }
        content = sparse.expand(stored, stored.remaining());
        return sparse.size();
    }

    private static FileType type(char flag, String path) throws IOException {
        if (flag == 0) {
            return path.endsWith("/") ? FileType.FOLDER : FileType.FILE;
        }
        if (flag == SparseMap.GNU_FLAG || flag == '7') {
            return FileType.FILE;
        }
        for (FileType type : FileType.values()) {
            if (type.flag == flag) {
                return type;
            }
        }
        throw new IOException("%s has the unknown tar type 0x%02x".formatted(TarEntry.printable(path), (int) flag));
    }
}
