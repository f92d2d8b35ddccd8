package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import dev.ramet.support.HostTool;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The host's Podman, with a BusyBox root of the benchmark's own. */
final class Podman implements AutoCloseable {
    private static final HostTool PODMAN = new HostTool("podman", "podman");

    private final Rig rig;
    private final Undo cleanUp = new Undo();

    Podman(Rig rig) {
        rig.require(PODMAN);
        this.rig = rig;
    }

    String run(String... arguments) {
        return rig.run(PODMAN, arguments);
    }

    /** The arguments of a {@code run} of one of BusyBox's {@code true} and {@code sleep}. It gets no network, which only makes it quicker. */
    String[] runBusybox(List<String> options, String... command) {
        return runBusyboxAsIs(
                Stream.concat(options.stream(), Stream.of("--network=none")).toList(), command);
    }

    /** The same, with whatever network the options give it. */
    String[] runBusyboxAsIs(List<String> options, String... command) {
        try {
            Path root = Rig.newFolder(cleanUp);
            Path bin = Files.createDirectory(root.resolve("bin"));
            Files.createLink(bin.resolve("true"), Files.copy(rig.busybox(), bin.resolve("sleep")));
            return Stream.of(List.of("run"), options, List.of("--rootfs", root.toString()), List.of(command))
                    .flatMap(List::stream)
                    .toArray(String[]::new);
        } catch (IOException e) {
            throw RametException.cannot("make a root for Podman", e);
        }
    }

    /** A container's name, which is removed afterwards. */
    String container(String part) {
        String name = rig.name(part);
        cleanUp.add(() -> run("rm", "--force", "--volumes", "--time", "0", "--ignore", name));
        return name;
    }

    /** A volume's name, which is removed afterwards. */
    String volume(String part) {
        String name = rig.name(part);
        cleanUp.add(() -> run("volume", "rm", "--force", name));
        return name;
    }

    /** The same as {@link #pull}, for one of Ramet's store. */
    String load(String imageId) {
        try (Undo afterwards = new Undo()) {
            Path folder = Rig.newFolder(afterwards);
            rig.ramet("save", "-o", folder + "/image.tar", imageId);
            return pull("docker-archive:" + folder + "/image.tar");
        } catch (IOException e) {
            throw RametException.cannot("hand an image to Podman", e);
        }
    }

    /** Returns the image's id. It is removed afterwards, unless Podman had it before. */
    String pull(String image) {
        String before = run("images", "--all", "--quiet", "--no-trunc");
        String id = run("pull", "--quiet", image).lines().toList().getLast();
        if (!before.contains(id)) {
            cleanUp.add(() -> run("rmi", "--force", id));
        }
        return id;
    }

    @Override
    public void close() {
        cleanUp.close();
    }
}
