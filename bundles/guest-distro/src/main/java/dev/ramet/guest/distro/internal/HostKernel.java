package dev.ramet.guest.distro.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The kernel that the host runs, as installed under {@code root}. */
record HostKernel(Path root, String release) implements KernelSource {
    private static final String CONFIGURE = "set kernel and modules under [guest.distro] in config.toml";

    static HostKernel running() {
        return new HostKernel(Path.of("/"), System.getProperty("os.version"));
    }

    @Override
    public Availability availability() {
        Optional<Path> image = image();
        if (image.isEmpty() || KernelSource.modulesUnder(root, release).isEmpty()) {
            return new Availability.Unavailable(
                    "the running kernel, " + release + ", is not installed under /boot and /lib/modules",
                    "reboot if the kernel was upgraded, or " + CONFIGURE);
        }
        if (!Files.isReadable(image.get())) {
            return new Availability.Unavailable(
                    "the host's kernel " + image.get() + " is not readable",
                    "sudo chmod a+r " + image.get() + ", or " + CONFIGURE);
        }
        return new Availability.Available();
    }

    @Override
    public String identity() throws IOException {
        return FileStamps.of(image().stream().toList());
    }

    @Override
    public Shipped fetch(Path scratch, Progress progress) {
        return new Shipped(image().orElseThrow(), _ -> KernelSource.modulesUnder(root, release));
    }

    /** A readable copy if there is one, so that a private {@code /boot} does not hide the one beside the modules. */
    private Optional<Path> image() {
        Stream<Path> besideModules =
                KernelSource.modulesUnder(root, release).map(folder -> folder.resolve("vmlinuz")).stream();
        List<Path> copies = Stream.concat(Stream.of(root.resolve("boot/vmlinuz-" + release)), besideModules)
                .filter(Files::isRegularFile)
                .toList();
        return copies.stream()
                .filter(Files::isReadable)
                .findFirst()
                .or(() -> copies.stream().findFirst());
    }
}
