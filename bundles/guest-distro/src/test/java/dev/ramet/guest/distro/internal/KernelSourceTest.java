package dev.ramet.guest.distro.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import dev.ramet.api.Availability;
import dev.ramet.api.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KernelSourceTest {
    @Test
    void onlyDebian12And13DownloadAKernel() {
        assertEquals(Optional.of(new DebianKernel("13")), DebianKernel.forOsRelease("VERSION_ID=\"13\"\nID=debian\n"));
        assertEquals(Optional.empty(), DebianKernel.forOsRelease("ID=debian\nVERSION_ID=\"11\"\n"));
        assertEquals(Optional.empty(), DebianKernel.forOsRelease("ID_LIKE=debian\nID=other\nVERSION_ID=12\n"));
    }

    @Test
    void findsTheVersionedPackageBehindTheMetapackage() {
        assertEquals(Optional.of("linux-image-6.12.1+deb13-cloud-amd64"), Apt.imagePackage("""
                Package: linux-image-cloud-amd64
                Provides: linux-image-generic
                Depends: linux-base (>= 4), linux-image-6.12.1+deb13-cloud-amd64 (= 6.12.1-1)
                """));
        assertEquals(Optional.empty(), Apt.imagePackage("Package: linux-image-cloud-amd64\n"));
    }

    @Test
    void picksTheCauseOutOfAptsOutput() {
        assertEquals(
                "Failed to fetch URL  refused",
                Apt.firstError("Ign:1 URL\nW: Failed to fetch URL  refused\nE: Some failed"));
        assertEquals("No packages found", Apt.firstError("apt-cache failed with status 100: E: No packages found"));
    }

    @Test
    void findsTheHostsKernelInBootOrBesideItsModules(@TempDir Path root) throws IOException {
        HostKernel host = new HostKernel(root, "6.9");
        Path modules = Files.createDirectories(root.resolve("usr/lib/modules/6.9"));
        assertInstanceOf(Availability.Unavailable.class, host.availability());

        Path besideModules = Files.createFile(modules.resolve("vmlinuz"));
        assertInstanceOf(Availability.Available.class, host.availability());
        assertEquals(besideModules, host.fetch(root, Progress.SILENT).image());

        Path inBoot =
                Files.createFile(Files.createDirectory(root.resolve("boot")).resolve("vmlinuz-6.9"));
        KernelSource.Shipped shipped = host.fetch(root, Progress.SILENT);
        assertEquals(inBoot, shipped.image());
        assertEquals(Optional.of(modules), shipped.modules().apply("6.9"));
    }
}
