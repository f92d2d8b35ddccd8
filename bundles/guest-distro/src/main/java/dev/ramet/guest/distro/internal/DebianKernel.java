package dev.ramet.guest.distro.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.support.Architecture;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import dev.ramet.support.Timeouts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/** Debian's cloud kernel, downloaded and unpacked but never installed. */
record DebianKernel(String debianVersion) implements KernelSource {
    private static final Set<String> SUPPORTED_VERSIONS = Set.of("12", "13");
    private static final String METAPACKAGE = "linux-image-cloud-" + Architecture.OCI;
    private static final HostTool DPKG_DEB = new HostTool("dpkg-deb", "dpkg");

    static Optional<KernelSource> forThisHost() {
        try {
            return forOsRelease(Files.readString(Path.of("/etc/os-release")));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    static Optional<KernelSource> forOsRelease(String osRelease) {
        return field(osRelease, "ID")
                .filter("debian"::equals)
                .flatMap(_ -> field(osRelease, "VERSION_ID"))
                .filter(SUPPORTED_VERSIONS::contains)
                .map(DebianKernel::new);
    }

    @Override
    public Availability availability() {
        return Apt.availability().and(DPKG_DEB::availability);
    }

    @Override
    public String identity() {
        return "Debian " + debianVersion + " " + METAPACKAGE;
    }

    @Override
    public Shipped fetch(Path scratch, Progress progress) throws IOException {
        Path root = unpack(METAPACKAGE, "set kernel under [guest.distro] in config.toml", scratch, progress);
        Path image = Folders.list(root.resolve("boot")).stream()
                .filter(file -> file.getFileName().toString().startsWith("vmlinuz-"))
                .findFirst()
                .orElseThrow(() -> RametException.unavailable(METAPACKAGE
                        + " has no /boot/vmlinuz\nFix: set kernel and modules under [guest.distro] in config.toml"));
        return new Shipped(image, release -> KernelSource.modulesUnder(root, release));
    }

    /** Downloads the package that a metapackage stands for, and returns the folder of its files. */
    static Path unpack(String metapackage, String otherWay, Path scratch, Progress progress) throws IOException {
        Path archive = new Apt(scratch, progress).downloadKernel(metapackage, otherWay);
        Path root = scratch.resolve("root");
        DPKG_DEB.run(Timeouts.seconds(300), "--extract", archive.toString(), root.toString());
        return root;
    }

    private static Optional<String> field(String osRelease, String key) {
        return osRelease
                .lines()
                .filter(line -> line.startsWith(key + "="))
                .map(line ->
                        line.substring(key.length() + 1).replaceAll("[\"']", "").strip())
                .findFirst();
    }
}
