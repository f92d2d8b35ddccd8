package dev.ramet.storage.btrfs.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.host.Finding;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import dev.ramet.support.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.function.Consumer;

/** A btrfs file system in the sparse file {@code FOLDER.btrfs}, for a host whose own has no reflinks. */
record LoopStore(Path folder) {
    static final HostTool MKFS = new HostTool("mkfs.btrfs", "btrfs-progs");

    private static final HostTool MOUNT = new HostTool("mount", "mount");
    private static final long MIN_BYTES = 256L << 20;

    /** A file that is already there is mounted again, as after a reboot, and never overwritten. */
    Finding make(long bytes) {
        Path image = image();
        if (Files.exists(LuksStore.imageOf(folder))) {
            throw RametException.conflict(LuksStore.imageOf(folder) + " is an encrypted store; give --store-key-file");
        }
        try {
            if (isMounted(image)) {
                return ready("already mounted");
            }
            requireEmpty();
            if (!Files.exists(image)) {
                MKFS.availability().require();
                makeImage(image, bytes, LoopStore::makeFileSystem);
            }
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw RametException.cannot("make the store", e);
        }
        try {
            mount(image, "loop,noatime,discard");
            return ready("mounted until the host restarts");
        } catch (RametException | IOException e) {
            return new Finding(
                    "store",
                    Finding.Verdict.LIMITED,
                    "made, but not mounted (" + e.getMessage() + ")",
                    "sudo mount -o loop,noatime,discard %1$s %2$s && sudo install -d -m 700 -o $USER %2$s; then %3$s"
                            .formatted(quoted(image), quoted(folder), usage()));
        }
    }

    Path image() {
        return Path.of(folder + ".btrfs");
    }

    String usage() {
        return "use it with RAMET_HOME=" + quoted(folder);
    }

    Finding ready(String state) {
        return new Finding("store", Finding.Verdict.OK, state + "; " + usage(), null);
    }

    boolean isMounted(Path image) throws IOException {
        return Files.exists(image)
                && Files.isDirectory(folder)
                && !Files.getAttribute(folder, "unix:dev").equals(Files.getAttribute(folder.resolve(".."), "unix:dev"));
    }

    void requireEmpty() throws IOException {
        if (!Folders.list(folder).isEmpty()) {
            throw RametException.conflict(folder + " is not empty, and a store would hide what is in it");
        }
    }

    void mount(Path source, String options) throws IOException {
        MOUNT.run(Timeouts.seconds(60), "-t", "btrfs", "-o", options, source.toString(), folder.toString());
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
    }

    static void makeFileSystem(Path device) {
        MKFS.run(Timeouts.seconds(120), "--quiet", "--metadata", "single", device.toString());
    }

    /** Makes a sparse file, which appears under its name only once it has been formatted. */
    static void makeImage(Path image, long bytes, Consumer<Path> format) throws IOException {
        if (bytes < MIN_BYTES) {
            throw RametException.invalid("a store needs at least 256m");
        }
        Path draft = Path.of(image + ".new");
        Files.createDirectories(requireNonNull(image.getParent()));
        try (Undo cleanUp = new Undo()) {
            cleanUp.add(() -> Files.deleteIfExists(draft));
            Files.deleteIfExists(draft);
            SparseFiles.create(draft, bytes).close();
            format.accept(draft);
            Folders.publish(draft, image);
        }
    }

    static String quoted(Path path) {
        return Words.quote(path.toString());
    }
}
