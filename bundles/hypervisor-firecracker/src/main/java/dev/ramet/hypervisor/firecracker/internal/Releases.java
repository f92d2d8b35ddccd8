package dev.ramet.hypervisor.firecracker.internal;

import dev.ramet.api.Architecture;
import dev.ramet.vmm.Release;
import dev.ramet.vmm.VmmVersion;
import java.util.Optional;

/** What differs between Firecracker's releases. */
final class Releases {
    private static final long ARCHIVE_BYTES = 8 << 20;

    private Releases() {}

    static Release pinned(FirecrackerSettings settings) {
        String suffix = "-" + settings.release() + "-" + Architecture.HOST.machine();
        return new Release(
                settings.mirror().replaceFirst("/*$", "/") + settings.release() + "/firecracker" + suffix + ".tgz",
                settings.sha256().isBlank() ? pinnedDigest() : settings.sha256(),
                "release" + suffix + "/firecracker" + suffix,
                ARCHIVE_BYTES);
    }

    private static String pinnedDigest() {
        return switch (Architecture.HOST) {
            case AMD64 -> "382a02a869e4d6d5cb14c40577f9545e8458021ea8b0b2d3fc10ec14d9c242e6";
            case ARM64 -> "8d0e69f6d6f9a1724551f607f18504052c16c1828ee3d4d7b6e6c73380871e0e";
        };
    }

    static Optional<String> fault(VmmVersion version) {
        if (version.isBefore("1.14.0")) {
            return Optional.of("before 1.14 it corrupts the vsock data of recent guests");
        }
        return version.is("1.16.0") ? Optional.of("its vsock can stay silent after a restore") : Optional.empty();
    }

    /** After every resume, these hold back all vsock traffic until the guest has acknowledged a transport reset. */
    static boolean resumeNeedsReset(VmmVersion version) {
        return !version.isBefore("1.16.0") && version.isBefore("1.17.0");
    }

    static boolean hasTransparentHugePages(VmmVersion version) {
        return !version.isBefore("1.17.0");
    }
}
