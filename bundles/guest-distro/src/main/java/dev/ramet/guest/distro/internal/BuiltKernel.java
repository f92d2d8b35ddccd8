package dev.ramet.guest.distro.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.support.Digests;
import dev.ramet.support.Folders;
import dev.ramet.support.StoredFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A kernel that is compiled here.
 *
 * @param archive of its source; if empty, Debian's is downloaded
 */
record BuiltKernel(GuestCache cache, Optional<Path> archive, Path ownFragment, Optional<Path> userFragment)
        implements KernelSource {
    private static final StoredFormat<SourceDigest> FORMAT =
            StoredFormat.first("kernel source's digest", SourceDigest.class);
    private static final String SET_SOURCE =
            "set source under [guest.minimal] in config.toml to a tar archive of Linux";

    /** Checked before the minutes of compiling. */
    private static final Fragment NEEDED = Fragment.turningOn(
            "PVH", "VIRTIO_MMIO", "VIRTIO_BLK", "VIRTIO_CONSOLE", "VIRTIO_NET", "SQUASHFS", "OVERLAY_FS", "EXT4_FS");

    record SourceDigest(String digest) implements GuestCache.Product {
        @Override
        public List<String> blobs() {
            return List.of();
        }
    }

    @Override
    public Availability availability() {
        for (Path file : Stream.concat(archive.stream(), userFragment.stream()).toList()) {
            if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
                return new Availability.Unavailable(
                        file + " is not a readable file", "correct it under [guest.minimal] in config.toml");
            }
        }
        return archive.isPresent()
                ? new Availability.Available()
                : DebianKernel.forThisHost()
                        .map(KernelSource::availability)
                        .orElse(new Availability.Unavailable(
                                "Ramet fetches the kernel's source only on Debian", SET_SOURCE));
    }

    @Override
    public String identity() throws IOException {
        String source = archive.isPresent()
                ? digestOf(archive.get())
                : DebianKernel.forThisHost().orElseThrow().identity();
        return "built from " + source + "\n"
                + wanted().over(Fragment.read(ownFragment)).text();
    }

    @Override
    public Shipped fetch(Path scratch, Progress progress) throws IOException {
        KernelBuild build = new KernelBuild(scratch, progress);
        build.unpack(archive.isPresent() ? archive.get() : download(scratch, progress));
        Fragment wanted = wanted();
        Fragment configured = build.configure(wanted.over(Fragment.read(ownFragment)));
        List<String> lacking = NEEDED.missingFrom(configured);
        if (!lacking.isEmpty()) {
            throw new RametException("a guest cannot run without " + String.join(", ", lacking)
                    + "\nFix: check fragment and source under [guest.minimal] in config.toml");
        }
        List<String> missing = wanted.missingFrom(configured);
        if (!missing.isEmpty()) {
            throw new RametException(
                    "%s: the kernel did not take %s\nFix: check the names, add the options that these depend on, and use y for m"
                            .formatted(userFragment.orElseThrow(), String.join(", ", missing)));
        }
        return build.compile();
    }

    private Fragment wanted() {
        return userFragment.map(Fragment::read).orElse(Fragment.EMPTY);
    }

    /** The archive is read again only once it has changed. */
    private String digestOf(Path file) throws IOException {
        return cache.obtain(
                        FORMAT, FileStamps.of(List.of(file)), Progress.SILENT, _ -> new SourceDigest(Digests.of(file)))
                .digest();
    }

    private static Path download(Path scratch, Progress progress) throws IOException {
        Path root = DebianKernel.unpack("linux-source", SET_SOURCE, scratch, progress);
        return Folders.list(root.resolve("usr/src")).stream()
                .filter(file -> String.valueOf(file.getFileName()).matches("linux-source-.*\\.tar\\..*"))
                .findFirst()
                .orElseThrow(() -> new RametException("Debian's linux-source holds no archive\nFix: " + SET_SOURCE));
    }
}
