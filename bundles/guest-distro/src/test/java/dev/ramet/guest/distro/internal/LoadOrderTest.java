package dev.ramet.guest.distro.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoadOrderTest {
    @TempDir
    Path folder;

    @Test
    void putsDependenciesFirstAndOnceWhateverTheirCompression() throws IOException {
        Samples.module(folder, "kernel/virtio_net.ko.zst", "depends=virtio,net-failover");
        Samples.module(folder, "kernel/virtio_blk.ko", "depends=virtio,virtio_ring");
        Samples.module(folder, "kernel/virtio.ko.xz", "depends=virtio_ring");
        Samples.module(folder, "kernel/virtio_ring.ko.gz", "depends=");
        Samples.module(folder, "kernel/net-failover.ko");
        Samples.module(folder, "kernel/unused.ko");
        assertEquals(
                List.of("virtio_ring", "virtio", "virtio_blk", "net_failover", "virtio_net"),
                order("virtio_blk", "virtio_net"));
    }

    @Test
    void skipsWhatIsBuiltIn() throws IOException {
        Files.writeString(folder.resolve("modules.builtin"), "kernel/fs/ext4/ext4.ko\nkernel/drivers/virtio-ring.ko\n");
        Samples.module(folder, "kernel/virtio.ko", "depends=virtio_ring");
        assertEquals(List.of("virtio"), order("ext4", "virtio"));
    }

    @Test
    void loadsThePortableProviderOfASoftDependency() throws IOException {
        Samples.module(folder, "kernel/fs/ext4.ko", "softdep=pre: crypto-crc32c absent helper post: later");
        Samples.module(folder, "kernel/arch/x86/crypto/crc32c-amd.ko", "alias=crypto-crc32c");
        Samples.module(folder, "kernel/crypto/crc32c_generic.ko", "alias=crypto-crc32c");
        Samples.module(folder, "kernel/helper.ko", "softdep=post: ext4 later");
        Samples.module(folder, "kernel/later.ko");
        assertEquals(List.of("crc32c_generic", "helper", "ext4"), order("ext4"));

        Files.writeString(folder.resolve("modules.builtin.modinfo"), "a.license=GPL\0crc.alias=crypto-crc32c\0");
        assertEquals(List.of("helper", "ext4"), order("ext4"));
    }

    @Test
    void namesAMissingOrDamagedModule() throws IOException {
        Samples.module(folder, "kernel/virtio.ko", "depends=virtio_ring");
        assertTrue(assertThrows(RametException.class, () -> order("virtio"))
                .getMessage()
                .contains("needs virtio_ring"));

        Files.write(folder.resolve("kernel/virtio_ring.ko"), Arrays.copyOf(Samples.elf(".modinfo", "depends="), 130));
        assertTrue(assertThrows(RametException.class, () -> order("virtio"))
                .getMessage()
                .contains("virtio_ring.ko is damaged"));
    }

    private List<String> order(String... names) throws IOException {
        return LoadOrder.of(List.of(names), new ModuleFolder(folder)).stream()
                .map(KernelModule::name)
                .toList();
    }
}
