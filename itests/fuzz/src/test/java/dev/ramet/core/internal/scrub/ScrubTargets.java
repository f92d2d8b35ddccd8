package dev.ramet.core.internal.scrub;

import static dev.ramet.fuzz.Target.latin;

import dev.ramet.fuzz.Scratch;
import dev.ramet.fuzz.Target;
import dev.ramet.support.Struct;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;

public final class ScrubTargets {
    private static final int BLOCK = 1024;

    private ScrubTargets() {}

    public static List<Target> all() {
        Struct btf = new Struct()
                .u32(0x1EB9F)
                .u32(24)
                .u32(0)
                .u32(24)
                .u32(24)
                .u32(12)
                .u32(1)
                .u32(4 << 24 | 1)
                .u32(64)
                .u32(6)
                .u32(1)
                .u32(0)
                .text("")
                .text("page")
                .text("flags");
        return List.of(
                Target.ofBytes("ext4", ScrubTargets::scrub, fileSystem()).refusingWith(IOException.class),
                Target.ofBytes("kernel-types", ScrubTargets::readTypes, btf.toBytes())
                        .refusingWith(IOException.class));
    }

    /** The first 128 or 512 bytes of blocks 1 to 7: superblock, group, two bitmaps, inodes, directory, and indirect block. */
    private static byte[] fileSystem() {
        ByteBuffer blocks = ByteBuffer.allocate(6 * 128 + 512).order(ByteOrder.LITTLE_ENDIAN);
        blocks.putInt(0x4, 64).putInt(0x14, 1).putInt(0x20, 256).putInt(0x28, 8).putInt(0x60, 0x42);
        blocks.putInt(128, 3)
                .putInt(132, 4)
                .putInt(136, 7)
                .put(256, (byte) 0x7f)
                .put(384, (byte) 3);
        blocks.putInt(512, 1).putShort(516, (short) BLOCK).put(518, (byte) 1).put(520, latin("name"));
        blocks.putInt(640, 9);
        // A directory with one extent, and one with an indirect block.
        blocks.putShort(768, (short) 0x4000).putInt(768 + 0x20, 0x80000).putInt(768 + 0x28, 0x1F30A);
        blocks.putInt(768 + 0x38, 1).putInt(768 + 0x3c, 5);
        return blocks.putShort(896, (short) 0x4000)
                .putInt(896 + 0x28 + 48, 6)
                .putInt(640, 0)
                .array();
    }

    /** Only the start of each block comes from the input, so that damage seldom falls on bytes that nothing reads. */
    private static void scrub(byte[] input) throws IOException {
        Path image = Scratch.file(new byte[0]);
        try (RandomAccessFile out = new RandomAccessFile(image.toFile(), "rw")) {
            for (int block = 1, at = 0; at < input.length && block <= 7; block++, at += 128) {
                out.seek((long) block * BLOCK);
                out.write(input, at, block < 7 ? Math.min(128, input.length - at) : input.length - at);
            }
            out.setLength(1 << 20);
        }
        Ext4Scrubber.scrub(image, Ext4Scrubber.OpenFiles.ZERO);
    }

    private static void readTypes(byte[] input) throws IOException {
        try {
            KernelTypes types = new KernelTypes(ByteBuffer.wrap(input).order(ByteOrder.LITTLE_ENDIAN));
            types.size("page");
            types.offset("page", "flags");
        } catch (IndexOutOfBoundsException cutShort) {
            throw new IOException("MemoryScrubber refuses it so", cutShort);
        }
    }
}
