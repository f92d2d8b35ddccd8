package dev.ramet.guest.distro.internal;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.compressors.lz4.BlockLZ4CompressorInputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorInputStream;
import org.apache.commons.compress.compressors.zstandard.ZstdCompressorInputStream;

/** The formats that kernels and modules are compressed in. */
enum Compression {
    GZIP("1f8b"),
    XZ("fd377a585a00"),
    ZSTD("28b52ffd"),
    LZ4_LEGACY("02214c18");

    private final String magicHex;

    Compression(String magicHex) {
        this.magicHex = magicHex;
    }

    static Optional<Compression> of(byte[] data) {
        String start = HexFormat.of().formatHex(data, 0, Math.min(data.length, 8));
        return Arrays.stream(values())
                .filter(format -> start.startsWith(format.magicHex))
                .findFirst();
    }

    byte[] decompress(byte[] data) throws IOException {
        return switch (this) {
            case GZIP -> drain(new GZIPInputStream(new ByteArrayInputStream(data)));
            case XZ -> drain(new XZCompressorInputStream(new ByteArrayInputStream(data)));
            case ZSTD -> drain(new ZstdCompressorInputStream(new ByteArrayInputStream(data)));
            case LZ4_LEGACY -> lz4Legacy(data);
        };
    }

    /** After the magic number come independent blocks, each behind its length. Commons Compress reads only those. */
    private static byte[] lz4Legacy(byte[] data) throws IOException {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        ByteBuffer frame = ByteBuffer.wrap(data).order(ByteOrder.LITTLE_ENDIAN).position(Integer.BYTES);
        while (frame.hasRemaining()) {
            int length = frame.remaining() < Integer.BYTES ? -1 : frame.getInt();
            if (length < 0 || length > frame.remaining()) {
                throw new IOException("an LZ4 block is cut short");
            }
            content.write(
                    drain(new BlockLZ4CompressorInputStream(new ByteArrayInputStream(data, frame.position(), length))));
            frame.position(frame.position() + length);
        }
        return content.toByteArray();
    }

    private static byte[] drain(InputStream in) throws IOException {
        try (in) {
            return in.readAllBytes();
        }
    }
}
