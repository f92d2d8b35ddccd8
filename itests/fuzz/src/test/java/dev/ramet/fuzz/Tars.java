package dev.ramet.fuzz;

import static dev.ramet.fuzz.Target.latin;

import dev.ramet.oci.tar.FileType;
import dev.ramet.oci.tar.Metadata;
import dev.ramet.oci.tar.TarEntry;
import dev.ramet.oci.tar.TarReader;
import dev.ramet.oci.tar.TarWriter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;

/** Tar streams for the targets that read one. */
public final class Tars {
    private static final int MAX_FILE_BYTES = 1 << 20;

    private Tars() {}

    /** Has a member of each kind, a whiteout, and names and numbers that need an extended header. */
    public static byte[] ofEveryKind() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        TarWriter tar = new TarWriter(bytes);
        Metadata file = new Metadata(FileType.FILE, 04755, 1L << 31, 0, -1, 2, "", 0, 0, Map.of("user.a", "b"));
        tar.add("top", Metadata.folder(0755));
        tar.add("top/file", file, new ByteArrayInputStream(new byte[2]));
        tar.add("top/" + "n".repeat(120), file.asHardLinkTo("top/file"));
        tar.add("top/up", Metadata.symlink(".."));
        tar.add("top/device", Metadata.WHITEOUT);
        tar.add("top/.wh.gone", Metadata.file(0, 0));
        tar.finish();
        return bytes.toByteArray();
    }

    public static byte[] of(Map<String, String> files) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        TarWriter tar = new TarWriter(bytes);
        for (String name : files.keySet().stream().sorted().toList()) {
            byte[] content = latin(files.get(name));
            tar.add(name, Metadata.file(0644, content.length), new ByteArrayInputStream(content));
        }
        tar.finish();
        return bytes.toByteArray();
    }

    /** Gives each block that looks like a header its right checksum, so that damage to a header gets past that check. */
    public static byte[] mended(byte[] tar) {
        for (int at = 0; at + 512 <= tar.length; at += 512) {
            if (tar[at + 257] == 'u') {
                Arrays.fill(tar, at + 148, at + 156, (byte) ' ');
                int sum = IntStream.range(at, at + 512)
                        .map(index -> tar[index] & 0xff)
                        .sum();
                System.arraycopy(latin("%06o\0".formatted(sum)), 0, tar, at + 148, 7);
            }
        }
        return tar;
    }

    /** The same, for a target that writes the files out. It refuses a large sparse file, which is valid but fills the disk. */
    public static byte[] small(byte[] tar) throws IOException {
        TarReader reader = new TarReader(new ByteArrayInputStream(mended(tar)));
        for (TarEntry entry = reader.next(); entry != null; entry = reader.next()) {
            if (entry.metadata().size() > MAX_FILE_BYTES) {
                throw new IOException("too large to try");
            }
        }
        return tar;
    }
}
