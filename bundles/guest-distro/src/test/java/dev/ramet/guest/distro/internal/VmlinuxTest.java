package dev.ramet.guest.distro.internal;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.Architecture;
import dev.ramet.api.RametException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class VmlinuxTest {
    private final byte[] elf = Samples.vmlinux("6.12.1+deb13-cloud-amd64");

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void extractsFromABzImage(Compression compression) throws IOException {
        Vmlinux vmlinux = read(Samples.bzImage(compression, elf));
        assertArrayEquals(elf, vmlinux.content());
        assertEquals("6.12.1+deb13-cloud-amd64", vmlinux.release());
    }

    @Test
    void takesAnElfKernelAsItIs() throws IOException {
        assertArrayEquals(elf, read(elf).content());
    }

    @ParameterizedTest
    @EnumSource
    void refusesAPayloadThatEndsEarly(Compression compression) throws IOException {
        ByteBuffer image = ByteBuffer.wrap(Samples.bzImage(compression, elf)).order(ByteOrder.LITTLE_ENDIAN);
        assertRefused(
                "cannot use the kernel",
                image.putInt(0x24c, image.getInt(0x24c) - 20).array());
    }

    @Test
    void saysWhyAFileIsNoKernel() throws IOException {
        assertRefused("neither an ELF file nor a bzImage", new byte[0]);
        assertRefused("no 64-bit Linux kernel", Samples.elf(".text", "a program"));
        byte[] image = Samples.bzImage(Compression.GZIP, elf);
        assertRefused("cut short", Arrays.copyOf(image, 1600));
        image[3 * 512 + 40] = 'B';
        assertRefused("not compressed with gzip, xz, zstd or LZ4", image);
    }

    private void assertRefused(String reason, byte[] image) {
        String message = assertThrows(RametException.class, () -> read(image)).getMessage();
        assertTrue(message.contains(reason), message);
    }

    private Vmlinux read(byte[] image) throws IOException {
        return Vmlinux.read(Files.write(folder.resolve("vmlinuz"), image), Architecture.AMD64);
    }
}
