package dev.ramet.guest.distro.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.support.Digests;
import dev.ramet.support.GuestKit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Debian's cloud kernel, whose package the installation carries. */
record DebianKernel(GuestKit kit) implements KernelSource {
    @Override
    public Availability availability() {
        return Files.isReadable(kit.kernelPackage())
                ? new Availability.Available()
                : new Availability.Unavailable(
                        "the guest's kernel " + kit.kernelPackage() + " is missing", "build or install Ramet again");
    }

    /** Not by the file's times, so that a new build or package with the same kernel keeps what was unpacked. */
    @Override
    public String identity() throws IOException {
        return DebianPackages.pinOf(kit, "linux");
    }

    @Override
    public Shipped fetch(Path scratch, Progress progress) throws IOException {
        if (!identity().contains(Digests.hex(Digests.of(kit.kernelPackage())))) {
            throw new RametException(
                    kit.kernelPackage() + " does not have its pinned digest\nFix: build or install Ramet again");
        }
        Path root = scratch.resolve("root");
        kit.unpack(kit.kernelPackage(), root);
        return new Shipped(
                DebianPackages.fileIn(root.resolve("boot"), "vmlinuz-.*"),
                release -> KernelSource.modulesUnder(root, release));
    }
}
