package dev.ramet.guest.distro.internal;

import dev.ramet.api.Architecture;
import dev.ramet.api.Availability;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.support.Digests;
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
 * @param table that of its settings
 * @param archive of its source; if empty, Debian's is downloaded
 */
record BuiltKernel(GuestMaker maker, String table, Optional<Path> archive, Optional<Path> userFragment)
        implements KernelSource {
    private static final StoredFormat<SourceDigest> FORMAT =
            StoredFormat.first("kernel source's digest", SourceDigest.class);
    private static final String SOURCE_PACKAGE = "linux-source";
    private static final String OWN_FRAGMENT = "config/minimal-kernel.config";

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
                        file + " is not a readable file", "correct it under [" + table + "] in config.toml");
            }
        }
        return Architecture.HOST == Architecture.AMD64 && maker.kit().architecture() == Architecture.AMD64
                ? new Availability.Available()
                : new Availability.Unavailable(
                        "Ramet builds kernels only on and for amd64",
                        "set kernel under [" + table + "] in config.toml");
    }

    @Override
    public String identity() throws IOException {
        String source =
                archive.isPresent() ? digestOf(archive.get()) : DebianPackages.pinOf(maker.kit(), SOURCE_PACKAGE);
        return "built from " + source + "\n" + wanted().over(own()).text();
    }

    @Override
    public Shipped fetch(Path scratch, Progress progress) throws IOException {
        KernelBuild build = new KernelBuild(scratch, progress);
        build.unpack(archive.isPresent() ? archive.get() : download(scratch, progress));
        Fragment wanted = wanted();
        Fragment configured = build.configure(wanted.over(own()));
        List<String> lacking = NEEDED.missingFrom(configured);
        if (!lacking.isEmpty()) {
            throw new RametException("a guest cannot run without " + String.join(", ", lacking)
                    + "\nFix: check fragment and source under [" + table + "] in config.toml");
        }
        List<String> missing = wanted.missingFrom(configured);
        if (!missing.isEmpty()) {
            throw new RametException(
                    "%s: the kernel did not take %s\nFix: check the names, add the options that these depend on, and use y for m"
                            .formatted(userFragment.orElseThrow(), String.join(", ", missing)));
        }
        return build.compile();
    }

    private Fragment own() {
        return Fragment.read(maker.kit().home().libexec().resolveSibling(OWN_FRAGMENT));
    }

    private Fragment wanted() {
        return userFragment.map(Fragment::read).orElse(Fragment.EMPTY);
    }

    /** The archive is read again only once it has changed. */
    private String digestOf(Path file) throws IOException {
        return maker.cache()
                .obtain(FORMAT, FileStamps.of(List.of(file)), Progress.SILENT, _ -> new SourceDigest(Digests.of(file)))
                .digest();
    }

    private Path download(Path scratch, Progress progress) throws IOException {
        progress.notice("Getting Debian's source of Linux (133 MiB)");
        Path root = scratch.resolve("root");
        DebianPackages.unpack(maker.kit(), SOURCE_PACKAGE, root);
        return DebianPackages.fileIn(root.resolve("usr/src"), "linux-source-.*\\.tar\\..*");
    }
}
