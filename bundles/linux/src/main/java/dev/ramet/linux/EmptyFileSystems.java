package dev.ramet.linux;

import dev.ramet.api.Availability;
import dev.ramet.support.Folders;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Empty ext4 file systems for new disks to start from. Each size is made once, and kept in one folder. */
public final class EmptyFileSystems {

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
}
