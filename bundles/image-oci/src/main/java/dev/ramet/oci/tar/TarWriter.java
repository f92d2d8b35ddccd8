package dev.ramet.oci.tar;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.TreeMap;

/** Writes a POSIX tar stream. The same members always give the same bytes. */
public final class TarWriter {
    private final OutputStream out;
    private final byte[] buffer = new byte[64 * 1024];

    public TarWriter(OutputStream out) {
        this.out = out;
    }

    /** Copies anyone's tar stream in this class's form, with no name that leads upwards. */
    public static void rewritePlainly(InputStream from, OutputStream to) throws IOException {
        TarReader in = new TarReader(from);
        TarWriter out = new TarWriter(to);
        for (TarEntry entry = in.next(); entry != null; entry = in.next()) {
            Metadata file = entry.metadata();
            out.add(
                    plain(entry.path()),
                    file.type() == FileType.HARD_LINK ? file.asHardLinkTo(plain(file.linkTarget())) : file,
                    in.content());
        }
        from.transferTo(OutputStream.nullOutputStream());
        out.finish();
    }

    private static String plain(String path) {
        List<String> names = TarEntry.components(path);
        return names.isEmpty() ? "." : String.join("/", names);
    }

    /** Adds a member that has no content. */
    public void add(String path, Metadata metadata) throws IOException {
        add(path, metadata, InputStream.nullInputStream());
    }

    /** Adds a member with the next {@link Metadata#size} bytes of {@code content}. */
    public void add(String path, Metadata metadata, InputStream content) throws IOException {
        byte[] extended = extend(path, metadata).encode();
        if (extended.length > 0) {
            out.write(header(ExtendedHeader.FLAG, "PaxHeader", Metadata.file(0644, extended.length)));
            out.write(extended);
            pad(extended.length);
        }
        out.write(header(metadata.type().flag, path, metadata));
        InputStream exact = new Slice(content, metadata.size());
        for (int count = exact.read(buffer); count >= 0; count = exact.read(buffer)) {
            out.write(buffer, 0, count);
        }
        pad(metadata.size());
    }

    /** Writes the end marker, and leaves the stream open. */
    public void finish() throws IOException {
        out.write(new byte[2 * HeaderBlock.BYTES]);
        out.flush();
    }

    private void pad(long size) throws IOException {
        out.write(new byte[HeaderBlock.paddingAfter(size)]);
    }

    private static ExtendedHeader extend(String path, Metadata metadata) {
        ExtendedHeader extended = new ExtendedHeader();
        if (path.length() >= HeaderBlock.NAME.length()) {
            extended.add("path", path);
        }
        if (metadata.linkTarget().length() >= HeaderBlock.LINK_TARGET.length()) {
            extended.add("linkpath", metadata.linkTarget());
        }
        addIfTooLarge(extended, "size", HeaderBlock.SIZE, metadata.size());
        addIfTooLarge(extended, "uid", HeaderBlock.UID, metadata.uid());
        addIfTooLarge(extended, "gid", HeaderBlock.GID, metadata.gid());
        addIfTooLarge(extended, "mtime", HeaderBlock.MODIFIED, metadata.modified());
        new TreeMap<>(metadata.xattrs())
                .forEach((name, value) -> extended.add(ExtendedHeader.XATTR_PREFIX + name, value));
        return extended;
    }

    private static void addIfTooLarge(ExtendedHeader extended, String key, HeaderBlock.Field field, long number) {
        if (!field.holds(number)) {
            extended.add(key, Long.toString(number));
        }
    }

    private static byte[] header(char flag, String path, Metadata metadata) {
        HeaderBlock header = new HeaderBlock(new byte[HeaderBlock.BYTES]);
        header.put(HeaderBlock.NAME, path);
        header.put(HeaderBlock.MODE, metadata.mode());
        header.put(HeaderBlock.UID, metadata.uid());
        header.put(HeaderBlock.GID, metadata.gid());
        header.put(HeaderBlock.SIZE, metadata.size());
        header.put(HeaderBlock.MODIFIED, metadata.modified());
        header.put(HeaderBlock.FLAG, String.valueOf(flag));
        header.put(HeaderBlock.LINK_TARGET, metadata.linkTarget());
        header.put(HeaderBlock.DEVICE_MAJOR, metadata.deviceMajor());
        header.put(HeaderBlock.DEVICE_MINOR, metadata.deviceMinor());
        return header.seal();
    }
}
