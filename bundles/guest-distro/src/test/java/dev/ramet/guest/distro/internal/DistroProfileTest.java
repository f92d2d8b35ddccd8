package dev.ramet.guest.distro.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.support.Digests;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.commons.compress.archivers.cpio.CpioArchiveEntry;
import org.apache.commons.compress.archivers.cpio.CpioArchiveInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DistroProfileTest {
    private record TestHome(Path state, Path cache, Path libexec) implements Home {}

    private final List<String> notices = new CopyOnWriteArrayList<>();
    private final Progress progress = new Progress() {
        @Override
        public void notice(String line) {
            notices.add(line.split(" ")[0]);
        }

        @Override
        public void advance(String task, long doneBytes, long totalBytes) {}
    };

    @TempDir
    Path folder;

    private DistroProfile profile;

    @BeforeEach
    void install() throws IOException {
        Path kit = Files.createDirectories(folder.resolve("guest/amd64"));
        Files.writeString(kit.resolve("ramet-agent"), "agent one");
        Files.copy(Path.of("/bin/busybox"), kit.resolve("busybox"));
        Files.write(folder.resolve("vmlinuz"), Samples.bzImage(Compression.ZSTD, Samples.vmlinux(Samples.RELEASE)));
        Path modules = folder.resolve("modules");
        Samples.module(modules, "virtio_mmio.ko.xz", "depends=virtio");
        Samples.module(modules, "virtio.ko");
        Files.write(
                modules.resolve("modules.builtin"),
                KernelUnpacker.NEEDED_MODULES.stream()
                        .skip(1)
                        .map(name -> name + ".ko")
                        .toList());
        profile = profile("cache");
    }

    @Test
    void theInitramfsLeavesItsLastPageToTheFirmware() throws IOException {
        assertEquals(4, Files.size(profile.prepare(progress).initramfs()) % 4096);
    }

    @Test
    void laysOutTheInitramfs() throws IOException {
        List<String> entries = new ArrayList<>();
        try (CpioArchiveInputStream cpio = new CpioArchiveInputStream(
                Files.newInputStream(profile.prepare(progress).initramfs()))) {
            for (CpioArchiveEntry entry = cpio.getNextEntry(); entry != null; entry = cpio.getNextEntry()) {
                byte[] content = cpio.readAllBytes();
                switch (entry.getName()) {
                    case "init" -> assertEquals("agent one", new String(content, UTF_8));
                    case "dev/console" ->
                        assertEquals("5:1", entry.getRemoteDeviceMaj() + ":" + entry.getRemoteDeviceMin());
                    default ->
                        assertEquals(
                                entry.getName().endsWith(".ko")
                                        || entry.getName().equals("bin/busybox"),
                                Elf.matches(content));
                }
                if (!entry.getName().startsWith("bin")) {
                    entries.add("%o %s".formatted(entry.getMode(), entry.getName()));
                }
            }
        }
        assertEquals(
                List.of(
                        "40755 dev",
                        "40755 modules",
                        "40755 proc",
                        "40755 run",
                        "40755 sys",
                        "41777 tmp",
                        "20600 dev/console",
                        "100755 init",
                        "100644 modules/00-virtio.ko",
                        "100644 modules/01-virtio_mmio.ko"),
                entries);
    }

    @Test
    void equalInputsGiveEqualContentInAnyCache() throws IOException {
        Guest guest = profile.prepare(progress);
        assertEquals(guest.digest(), profile("other").prepare(progress).digest());
        assertEquals(
                Digests.hex(Digests.of(guest.initramfs())),
                guest.initramfs().getFileName().toString());
        assertEquals(Samples.RELEASE, guest.release());
    }

    @Test
    void concurrentCallersMakeItOnce() throws Exception {
        Set<Guest> guests = new HashSet<>();
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Callable<Guest> prepare = () -> profile("cache").prepare(progress);
            for (Future<Guest> guest : threads.invokeAll(Collections.nCopies(8, prepare))) {
                guests.add(guest.get());
            }
        }
        assertEquals(1, guests.size());
        assertEquals(List.of("Unpacking", "Building"), notices);
    }

    @Test
    void aNewAgentRebuildsOnlyTheInitramfs() throws IOException {
        Guest before = profile.prepare(Progress.SILENT);
        Path agent = folder.resolve("guest/amd64/ramet-agent");
        FileTime time = Files.getLastModifiedTime(agent);
        Files.setLastModifiedTime(Files.writeString(agent, "agent two"), time);

        Guest after = profile.prepare(progress);
        assertEquals(List.of("Building"), notices);
        assertNotEquals(before.digest(), after.digest());
        assertTrue(Files.exists(before.initramfs()));
    }

    @Test
    void remakesWhatWasDeletedOrDamaged() throws IOException {
        Guest guest = profile.prepare(progress);
        Files.delete(guest.kernel());
        Files.delete(guest.initramfs());
        assertEquals(guest, profile.prepare(progress));
        assertTrue(Files.exists(guest.kernel()) && Files.exists(guest.initramfs()));

        for (Path record : Folders.list(folder.resolve("cache/guest-distro/records"))) {
            Files.writeString(record, "{\"format\": 1}");
        }
        assertEquals(guest, profile.prepare(progress));
    }

    @Test
    void followsChangedSettings() throws IOException {
        profile.prepare(progress);
        Files.write(folder.resolve("monolith"), Samples.vmlinux("7.0-monolith"));
        profile.modified(settings("monolith", "", "quiet"));
        Guest guest = profile.prepare(progress);
        assertEquals("7.0-monolith", guest.release());
        assertEquals("quiet", guest.bootArguments().getLast());
    }

    @Test
    void refusesBadSettingsWithTheWayOut() throws IOException {
        Files.write(folder.resolve("other"), Samples.vmlinux("7.0"));
        assertRefused("was built for kernel " + Samples.RELEASE + ", not 7.0", settings("other", "modules"));
        assertRefused("is not a readable file", settings("absent", "modules"));
        assertRefused("does not exist", settings("vmlinuz", "absent"));
        assertRefused("sets modules but not kernel", settings("", "modules"));
    }

    private void assertRefused(String reason, DistroSettings settings) {
        profile.modified(settings);
        String message = assertThrows(RametException.class, () -> profile.prepare(progress))
                .getMessage();
        assertTrue(message.contains(reason) && message.contains("\nFix: "), message);
    }

    private DistroProfile profile(String cache) {
        return new DistroProfile(new TestHome(folder, folder.resolve(cache), folder), settings("vmlinuz", "modules"));
    }

    private static DistroSettings settings(String kernel, String modules, String... bootArguments) {
        Map<String, Object> values = Map.of("kernel", kernel, "modules", modules, "boot_arguments", bootArguments);
        return (DistroSettings) Proxy.newProxyInstance(
                DistroSettings.class.getClassLoader(),
                new Class<?>[] {DistroSettings.class},
                (_, method, _) -> values.get(method.getName()));
    }
}
