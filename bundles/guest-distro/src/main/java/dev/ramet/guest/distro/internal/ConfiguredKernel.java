package dev.ramet.guest.distro.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** The kernel that a profile's settings name. */
record ConfiguredKernel(String table, Optional<Path> image, Optional<Path> modules) implements KernelSource {
    @Override
    public Availability availability() {
        if (image.isEmpty()) {
            return new Availability.Unavailable(
                    "[" + table + "] sets modules but not kernel", "set both in config.toml, or neither");
        }
        if (!Files.isRegularFile(image.get()) || !Files.isReadable(image.get())) {
            return new Availability.Unavailable(
                    "the kernel " + image.get() + " is not a readable file",
                    "correct kernel under [" + table + "] in config.toml");
        }
        if (modules.isPresent() && !Files.isDirectory(modules.get())) {
            return new Availability.Unavailable(
                    "the module folder " + modules.get() + " does not exist",
                    "correct modules under [" + table + "] in config.toml");
        }
        return new Availability.Available();
    }

    @Override
    public String identity() throws IOException {
        // Installing modules rewrites modules.builtin, which spares a walk of the whole folder.
        return FileStamps.of(Stream.of(image, modules, modules.map(folder -> folder.resolve(ModuleFolder.BUILT_IN)))
                .flatMap(Optional::stream)
                .toList());
    }

    @Override
    public Shipped fetch(Path scratch, Progress progress) {
        return new Shipped(
                image.orElseThrow(), release -> modules.or(() -> KernelSource.modulesUnder(Path.of("/"), release)));
    }
}
