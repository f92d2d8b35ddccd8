package dev.ramet.oci;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.ramet.support.HostTool;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.zip.GZIPInputStream;

/** How a blob is compressed. It is told from the content, as media types are often wrong and archives have none. */
public enum Compression {
    NONE,
    GZIP,
    ZSTD,
    XZ,
    BZIP2;

    private static final int BUFFER_BYTES = 64 * 1024;
    private static final int MAGIC_BYTES = 10;

    public static Compression of(Blob blob) throws IOException {
        try (InputStream in = blob.open()) {
            return of(in.readNBytes(MAGIC_BYTES));
        }
    }

    /** The content of a stream, however a layer may be compressed. */
    public static InputStream decompressing(InputStream in) throws IOException {
        PushbackInputStream whole = new PushbackInputStream(in, MAGIC_BYTES);
        byte[] start = whole.readNBytes(MAGIC_BYTES);
        whole.unread(start);
        return of(start).decompress(whole);
    }

    private static Compression of(byte[] start) {
        String magic = HexFormat.of().formatHex(start);
        if (magic.startsWith("1f8b08")) {
            return GZIP;
        }
        // A zstd stream may open with a skippable frame.
        if (magic.matches("(28b52ffd|5.2a4d18).*")) {
            return ZSTD;
        }
        if (magic.startsWith("fd377a585a00")) {
            return XZ;
        }
        return magic.matches("425a683.314159265359") ? BZIP2 : NONE;
    }

    /** Decompresses the kinds that layers may use. */
    public InputStream decompress(InputStream in) throws IOException {
        return switch (this) {
            case NONE -> in;
            case GZIP -> new GZIPInputStream(in, BUFFER_BYTES);
            case ZSTD -> Zstd.decompress(in);
            case XZ, BZIP2 -> throw new IOException("only gzip, zstd and plain layers can be read");
        };
    }

    /** Decompresses a whole archive into a new file. */
    void decompress(Path file, Path target) throws IOException {
        switch (this) {
            case XZ -> decompressWith(new HostTool("xz", "xz-utils"), file, target);
            case BZIP2 -> decompressWith(new HostTool("bzip2", "bzip2"), file, target);
            case NONE, GZIP, ZSTD -> {
                try (InputStream raw = Blob.whole(file).open();
                        InputStream in = decompress(raw)) {
                    Files.copy(in, target);
                }
            }
        }
    }

    private static void decompressWith(HostTool tool, Path file, Path target) throws IOException {
        ProcessBuilder command =
                tool.command("-dc").redirectInput(file.toFile()).redirectOutput(target.toFile());
        try (Subprocess process = Subprocess.start(command)) {
            process.finish();
        }
    }

    /** A class of its own, so that the native library is loaded only when it is needed. */
    private static final class Zstd {
        static InputStream decompress(InputStream in) throws IOException {
            return new ZstdInputStreamNoFinalizer(in);
        }
    }
}
