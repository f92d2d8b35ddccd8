package dev.ramet.guest.distro.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ramet.api.Architecture;
import dev.ramet.api.RametException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An uncompressed kernel, which a hypervisor starts directly, sparing the guest the decompression. */
final class Vmlinux {
    // Fields of a bzImage's header, from the x86 boot protocol.
    private static final int SETUP_SECTORS = 0x1f1;
    private static final int SIGNATURE = 0x202;
    private static final int PAYLOAD_OFFSET = 0x248;
    private static final int PAYLOAD_LENGTH = 0x24c;
    private static final int HEADER_END = 0x250;
    private static final int SECTOR_BYTES = 512;

    /** In the header of arm64's {@code Image}. */
    private static final int ARM_MAGIC_AT = 0x38;

    private static final Pattern BANNER = Pattern.compile("Linux version (\\d[\\w.+~-]*) ");

    private final byte[] content;
    private final String release;

    private Vmlinux(byte[] content, String release) {
        this.content = content;
        this.release = release;
    }

    /** For amd64, reads a {@code vmlinux} or takes it out of a bzImage. For arm64, reads an {@code Image}, which may be compressed. */
    static Vmlinux read(Path image, Architecture architecture) throws IOException {
        boolean isArm = architecture == Architecture.ARM64;
        byte[] shipped = Files.readAllBytes(image);
        try {
            byte[] content = isArm ? armImage(shipped) : Elf.matches(shipped) ? shipped : extract(shipped);
            Matcher banner = BANNER.matcher(new String(content, ISO_8859_1));
            if (!(isArm || Elf.matches(content)) || !banner.find()) {
                throw new IOException("it holds no 64-bit Linux kernel");
            }
            return new Vmlinux(content, banner.group(1));
        } catch (IOException e) {
            throw new RametException(
                    "cannot use the kernel %s: %s\nFix: set the profile's kernel in config.toml to %s"
                            .formatted(
                                    image,
                                    Objects.requireNonNullElse(e.getMessage(), "it is cut short"),
                                    isArm ? "an arm64 Image" : "a vmlinux or bzImage"),
                    e);
        }
    }

    byte[] content() {
        return content;
    }

    String release() {
        return release;
    }

    private static byte[] armImage(byte[] shipped) throws IOException {
        Optional<Compression> compression = Compression.of(shipped);
        byte[] content = compression.isPresent() ? compression.get().decompress(shipped) : shipped;
        if (content.length < HEADER_END || !new String(content, ARM_MAGIC_AT, 4, ISO_8859_1).equals("ARMd")) {
            throw new IOException("it is no kernel for arm64");
        }
        return content;
    }

    private static byte[] extract(byte[] bzImage) throws IOException {
        if (bzImage.length < HEADER_END || !new String(bzImage, SIGNATURE, 4, ISO_8859_1).equals("HdrS")) {
            throw new IOException("it is neither an ELF file nor a bzImage");
        }
        ByteBuffer header = ByteBuffer.wrap(bzImage).order(ByteOrder.LITTLE_ENDIAN);
        long start = (Byte.toUnsignedLong(header.get(SETUP_SECTORS)) + 1) * SECTOR_BYTES
                + Integer.toUnsignedLong(header.getInt(PAYLOAD_OFFSET));
        long end = start + Integer.toUnsignedLong(header.getInt(PAYLOAD_LENGTH));
        if (end > bzImage.length || end - start < Integer.BYTES) {
            throw new IOException("it is cut short");
        }
        byte[] payload = Arrays.copyOfRange(bzImage, (int) start, (int) end);
        Compression compression = Compression.of(payload)
                .orElseThrow(() -> new IOException("it is not compressed with gzip, xz, zstd or LZ4"));
        // The payload ends with its uncompressed size, which only for gzip is part of the stream.
        return compression.decompress(
                compression == Compression.GZIP ? payload : Arrays.copyOf(payload, payload.length - Integer.BYTES));
    }
}
