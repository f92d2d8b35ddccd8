package dev.ramet.guest.distro.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/** Builds small kernels and modules in the real file formats. */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is freshly allocated.
final class Samples {
    static final String RELEASE = "6.1.0-9-test";

    private Samples() {}

    static byte[] vmlinux(String release) {
        return elf(".rodata", "Linux version %s\0Linux version " + release + " (builder) #1 SMP\0");
    }

    /** Writes a module, compressed as its name says. */
    static void module(Path folder, String path, String... declarations) throws IOException {
        byte[] content = elf(".modinfo", String.join("\0", declarations) + "\0vermagic=" + RELEASE + " SMP\0");
        Path file = folder.resolve(path);
        Files.createDirectories(file.getParent());
        Files.write(
                file,
                switch (path.substring(path.lastIndexOf('.'))) {
                    case ".gz" -> compress(Compression.GZIP, content);
                    case ".xz" -> compress(Compression.XZ, content);
                    case ".zst" -> compress(Compression.ZSTD, content);
                    default -> content;
                });
    }

    static byte[] bzImage(Compression compression, byte[] vmlinux) throws IOException {
        byte[] stream = compress(compression, vmlinux);
        int payloadLength = stream.length + (compression == Compression.GZIP ? 0 : 4);
        ByteBuffer image = littleEndian(3 * 512 + 40 + payloadLength + 100);
        image.put(0x1f1, (byte) 2)
                .put(0x202, "HdrS".getBytes(UTF_8))
                .putInt(0x248, 40)
                .putInt(0x24c, payloadLength);
        return image.position(3 * 512 + 40).put(stream).putInt(vmlinux.length).array();
    }

    static byte[] elf(String section, String text) {
        byte[] names = ("\0.shstrtab\0" + section + "\0").getBytes(UTF_8);
        byte[] content = text.getBytes(UTF_8);
        ByteBuffer elf = littleEndian(256 + names.length + content.length);
        elf.put(new byte[] {0x7f, 'E', 'L', 'F', 2, 1});
        elf.putLong(0x28, 64)
                .putShort(0x3a, (short) 64)
                .putShort(0x3c, (short) 3)
                .putShort(0x3e, (short) 1);
        elf.putInt(128, 1).putLong(128 + 0x18, 256).putLong(128 + 0x20, names.length);
        elf.putInt(192, 11).putLong(192 + 0x18, 256L + names.length).putLong(192 + 0x20, content.length);
        return elf.position(256).put(names).put(content).array();
    }

    private static byte[] compress(Compression compression, byte[] content) throws IOException {
        return switch (compression) {
            case GZIP -> compress(CompressorStreamFactory.GZIP, content);
            case XZ -> compress(CompressorStreamFactory.XZ, content);
            case ZSTD -> compress(CompressorStreamFactory.ZSTANDARD, content);
            case LZ4_LEGACY -> {
                byte[] first = compress(CompressorStreamFactory.LZ4_BLOCK, Arrays.copyOf(content, 100));
                byte[] second =
                        compress(CompressorStreamFactory.LZ4_BLOCK, Arrays.copyOfRange(content, 100, content.length));
                yield littleEndian(12 + first.length + second.length)
                        .putInt(0x184c2102)
                        .putInt(first.length)
                        .put(first)
                        .putInt(second.length)
                        .put(second)
                        .array();
            }
        };
    }

    private static byte[] compress(String format, byte[] content) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new CompressorStreamFactory().createCompressorOutputStream(format, bytes)) {
            out.write(content);
        }
        return bytes.toByteArray();
    }

    private static ByteBuffer littleEndian(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    }
}
