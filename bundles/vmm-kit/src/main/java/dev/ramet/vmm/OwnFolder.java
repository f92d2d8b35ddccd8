package dev.ramet.vmm;

import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;

/** Moves files in and out of a VMM's {@link Vmm#OWN_FOLDER}, without trusting anything that is there. */
public record OwnFolder(Path vmFolder) {
    private static final long MAX_STATE_BYTES = 64L << 20;

    /** The name by which the VMM finds a file there. */
    public static String name(String file) {
        return Vmm.OWN_FOLDER + "/" + file;
    }

    /** Lets the VMM read and write a file of the VM's folder, until it is {@linkplain #delete deleted} there. */
    public void lend(String file) throws IOException {
        Path source = vmFolder.resolve(file);
        Files.setAttribute(source, "unix:gid", Files.getAttribute(vmFolder.resolve(Vmm.OWN_FOLDER), "unix:gid"));
        Files.setPosixFilePermissions(source, PosixFilePermissions.fromString("rw-rw----"));
        delete(file);
        Files.createLink(vmFolder.resolve(name(file)), source);
    }

    public void delete(String file) throws IOException {
        Files.deleteIfExists(vmFolder.resolve(name(file)));
    }

    /** Takes a file of the VMM's own state. */
    public void take(String file, Path target) throws IOException {
        take(file, target, 1, MAX_STATE_BYTES);
    }

    public void takeMemory(String file, Path target, long bytes) throws IOException {
        take(file, target, bytes, bytes);
    }

    /** It is moved out of reach before it is examined, and then copied, since the VMM may still have it open. */
    private void take(String file, Path target, long minBytes, long maxBytes) throws IOException {
        Path taken = vmFolder.resolve("taken");
        try {
            Files.move(vmFolder.resolve(name(file)), taken, StandardCopyOption.ATOMIC_MOVE);
            BasicFileAttributes found =
                    Files.readAttributes(taken, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            if (!found.isRegularFile() || found.size() < minBytes || found.size() > maxBytes) {
                throw new IOException("the VMM's " + file + " is not a plain file of the right size");
            }
            SparseFiles.copy(taken, target);
        } finally {
            Folders.delete(taken);
        }
    }
}
