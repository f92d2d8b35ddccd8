package dev.ramet.guest.distro.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Where a kernel and its modules come from. */
sealed interface KernelSource permits BuiltKernel, ConfiguredKernel, DebianKernel {
    /**
     * A kernel as it is shipped.
     *
     * @param image a {@code vmlinux} or a bzImage
     * @param modules finds the module folder, given the kernel's release
     */
    record Shipped(Path image, Function<String, Optional<Path>> modules) {}

    Availability availability();

    /** Changes when the kernel must be fetched again. Quick, and uses no network. */
    String identity() throws IOException;

    /** Makes the files readable, under {@code scratch} if they are not on the host yet. */
    Shipped fetch(Path scratch, Progress progress) throws IOException;

    /** The module folder of a release in a system or an unpacked package. */
    static Optional<Path> modulesUnder(Path root, String release) {
        return Stream.of("lib/modules", "usr/lib/modules")
                .map(folder -> root.resolve(folder).resolve(release))
                .filter(Files::isDirectory)
                .findFirst();
    }
}
