package dev.ramet.gpu.vfio.internal;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.linux.OpenFile;
import dev.ramet.support.Digests;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** The cache of driver disks. Each is named by its content, and a link named by its inputs leads to it. */
record DriverDisks(Path folder) {
    private static final HostTool MKSQUASHFS = new HostTool("mksquashfs", "squashfs-tools");

    Path obtain(DriverProfile profile, String release, Progress progress) {
        try {
            Path link = Files.createDirectories(folder).resolve("from-" + profile.digest(release));
            if (!Files.exists(link)) {
                makeInTurn(link, profile, release, progress);
            }
            return link.toRealPath();
        } catch (IOException e) {
            throw RametException.cannot("build the GPU driver disk", e);
        }
    }

    private void makeInTurn(Path link, DriverProfile profile, String release, Progress progress) throws IOException {
        Path scratch = folder.resolve("scratch");
        try (OpenFile turn = OpenFile.open(folder, OpenFile.READ);
                Undo cleanUp = new Undo()) {
            while (!turn.tryFlock(OpenFile.Lock.EXCLUSIVE)) {
                Ledger.pause();
            }
            if (Files.exists(link)) {
                return;
            }
            progress.notice("Building the GPU driver disk for kernel " + release);
            Folders.delete(scratch);
            cleanUp.add(() -> Folders.delete(scratch));
            Path tree = scratch.resolve("tree");
            Path draft = scratch.resolve("disk");
            profile.layOut(tree, Files.createDirectories(scratch.resolve("work")), release);
            // A container's user must be able to read what is mounted from it, whatever the daemon's umask.
            new HostTool("chmod", "coreutils").run(Timeouts.seconds(60), "-R", "u=rwX,go=rX", tree.toString());
            MKSQUASHFS.run(
                    Timeouts.seconds(600),
                    tree.toString(),
                    draft.toString(),
                    "-quiet",
                    "-no-progress",
                    "-all-root",
                    "-no-xattrs",
                    "-comp",
                    "zstd",
                    "-Xcompression-level",
                    "3",
                    "-mkfs-time",
                    "0",
                    "-all-time",
                    "0");
            Path disk = Path.of(Digests.hex(Digests.of(draft)) + ".squashfs");
            Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("r--r--r--"));
            Folders.publish(draft, folder.resolve(disk));
            Files.deleteIfExists(link);
            Files.createSymbolicLink(link, disk);
        }
    }
}
