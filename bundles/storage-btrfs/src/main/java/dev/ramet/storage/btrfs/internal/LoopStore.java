package dev.ramet.storage.btrfs.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.host.Finding;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** A btrfs file system in the sparse file {@code FOLDER.btrfs}, for a host whose own has no reflinks. */
record LoopStore(Path folder) {
    private static final HostTool MKFS = new HostTool("mkfs.btrfs", "btrfs-progs");
    private static final HostTool MOUNT = new HostTool("mount", "mount");
    private static final long MIN_BYTES = 256L << 20;

    /** A file that is already there is mounted again, as after a reboot, and never overwritten. */
    Finding make(long bytes) {
        Path image = Path.of(folder + ".btrfs");
        String use = "use it with RAMET_HOME=" + quoted(folder);
        try {
            if (Files.exists(image) && Files.isDirectory(folder) && isMountPoint()) {
                return new Finding("store", Finding.Verdict.OK, "already mounted; " + use, null);
            }
            if (!Folders.list(folder).isEmpty()) {
                throw RametException.conflict(folder + " is not empty, and a store would hide what is in it");
            }
            if (!Files.exists(image)) {
                format(image, bytes);
            }
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw RametException.cannot("make the store", e);
        }
        try {
            MOUNT.run(
                    Timeouts.seconds(60),
                    "-t",
                    "btrfs",
                    "-o",
                    "loop,noatime,discard",
                    image.toString(),
                    folder.toString());
            Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
            return new Finding("store", Finding.Verdict.OK, "mounted until the host restarts; " + use, null);
        } catch (RametException | IOException e) {
            return new Finding(
                    "store",
                    Finding.Verdict.LIMITED,
                    "made, but not mounted (" + e.getMessage() + ")",
                    "sudo mount -o loop,noatime,discard %1$s %2$s && sudo install -d -m 700 -o $USER %2$s; then %3$s"
                            .formatted(quoted(image), quoted(folder), use));
        }
    }

    private boolean isMountPoint() throws IOException {
        return !Files.getAttribute(folder, "unix:dev").equals(Files.getAttribute(folder.resolve(".."), "unix:dev"));
    }

    private static void format(Path image, long bytes) throws IOException {
        MKFS.availability().require();
        if (bytes < MIN_BYTES) {
            throw RametException.invalid("a store needs at least 256m");
        }
        Path draft = Path.of(image + ".new");
        Files.createDirectories(requireNonNull(image.getParent()));
        try (Undo cleanUp = new Undo()) {
            cleanUp.add(() -> Files.deleteIfExists(draft));
            Files.deleteIfExists(draft);
            SparseFiles.create(draft, bytes).close();
            MKFS.run(Timeouts.seconds(120), "--quiet", "--metadata", "single", draft.toString());
            Folders.publish(draft, image);
        }
    }

    private static String quoted(Path path) {
        return "'" + path.toString().replace("'", "'\\''") + "'";
    }
}
