package dev.ramet.gpu.vfio.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.support.Digests;
import dev.ramet.support.HostTool;
import dev.ramet.support.Timeouts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A folder that becomes a driver disk, once its program {@code build}, if it has one, has added what depends on the kernel. */
record DriverProfile(Path libexec, Path folder, Path step, List<Path> packages) {
    static DriverProfile of(Home home, VfioSettings settings) {
        Path builtIn = home.libexec().resolveSibling("config").resolve("gpu");
        Path folder = settings.driver().equalsIgnoreCase("nvidia")
                ? builtIn.resolve("nvidia")
                : home.state().resolve(settings.driver());
        if (settings.driver().isBlank() || !Files.isDirectory(folder)) {
            throw RametException.invalid(
                    "driver under [device.vfio] is nvidia or a folder, and " + folder + " is neither");
        }
        return new DriverProfile(
                home.libexec(),
                folder,
                builtIn.resolve("step"),
                Stream.of(settings.driver_packages())
                        .filter(file -> !file.isBlank())
                        .map(home.state()::resolve)
                        .toList());
    }

    boolean canScrub() {
        return Files.exists(folder.resolve("hooks/scrub"));
    }

    /** Changes with anything that the disk is made from. Packages are large, and count by their size and time. */
    String digest(String release) throws IOException {
        List<String> inputs = new ArrayList<>(List.of(release, Digests.of(step)));
        for (Path file : files()) {
            inputs.add(folder.relativize(file) + " " + Files.isExecutable(file) + " " + Digests.of(file));
        }
        for (Path file : packages) {
            inputs.add(file + " " + Files.size(file) + " " + Files.getLastModifiedTime(file));
        }
        return Digests.hex(Digests.of(String.join("\n", inputs).getBytes(UTF_8)));
    }

    void layOut(Path tree, Path scratch, String release) throws IOException {
        for (Path file : files()) {
            Path copy = tree.resolve(folder.relativize(file));
            Files.createDirectories(copy.resolveSibling("."));
            Files.copy(file, copy);
        }
        Files.copy(step, Files.createDirectories(tree).resolve("step"), StandardCopyOption.REPLACE_EXISTING);
        Path build = folder.resolve("build");
        if (Files.exists(build)) {
            if (!Files.isExecutable(build)) {
                throw RametException.invalid(build + " is not executable\nFix: chmod +x " + build);
            }
            HostTool tool = new HostTool(build.toString(), "ramet");
            String[] arguments = Stream.concat(
                            Stream.of(tree.toString(), release),
                            packages.stream().map(Path::toString))
                    .toArray(String[]::new);
            ProcessBuilder command = tool.command(arguments).directory(scratch.toFile());
            command.environment().put("RAMET_LIBEXEC", libexec.toString());
            tool.run(command, Timeouts.seconds(3600));
        }
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> tree = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
            return tree.filter(Files::isRegularFile).sorted().toList();
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
    }
}
