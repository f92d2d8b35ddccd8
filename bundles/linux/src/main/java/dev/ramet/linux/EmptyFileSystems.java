package dev.ramet.linux;

import dev.ramet.api.Availability;
import dev.ramet.api.RametException;
import dev.ramet.support.Folders;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Empty ext4 file systems for new disks to start from. Each size is made once, and kept in one folder. */
public final class EmptyFileSystems {

    public static final String SIZE_OPTION = "disk_gib";
    public static final int MAX_GIB = 4096;

    private final Path folder;

    public EmptyFileSystems(Path folder) {
        this.folder = folder;
    }

    public Availability availability() {
        return Ext4Images.MKE2FS.availability();
    }

    /** A read-only raw file. */
    public synchronized Path ofSize(long bytes) throws IOException {
        Path file = folder.resolve("empty-ext4-v1-" + bytes + ".raw");
        if (Files.exists(file)) {
            return file;
        }
        Path draft = Files.createDirectories(folder).resolve("draft");
        Files.deleteIfExists(draft);
        try (Undo undo = new Undo()) {
            undo.add(() -> Files.deleteIfExists(draft));
            Ext4Images.make(draft, bytes);
            Folders.makeReadOnly(draft);
            Folders.publish(draft, file);
        }
        return file;
    }

    /** The size that a storage's {@code --opt} asks for. */
    public static long bytesOf(Map<String, String> options) {
        String gib = options.getOrDefault(SIZE_OPTION, "");
        int size = gib.matches("\\d{1,4}") ? Integer.parseInt(gib) : 0;
        if (size < 1 || size > MAX_GIB) {
            throw RametException.invalid(
                    "%s is a number from 1 to %d, not \"%s\"".formatted(SIZE_OPTION, MAX_GIB, gib));
        }
        return (long) size << 30;
    }
}
