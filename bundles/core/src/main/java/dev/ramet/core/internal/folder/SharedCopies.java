package dev.ramet.core.internal.folder;

import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/**
 * Copies of a snapshot's files in a folder that several homes share. The homes are on other mounts, so their names for the files are
 * symbolic links, and a hard link to such a name is a symbolic link too.
 */
public final class SharedCopies {
    private SharedCopies() {}

    /** The copies keep their times, by which a clone tells that they are unedited. Any VMM's user may read them. */
    public static void deposit(Path snapshot, Path shared) throws IOException {
        Files.createDirectories(shared);
        for (Path file : filesIn(snapshot)) {
            Path copy = shared.resolve(file.getFileName());
            SparseFiles.copy(file, copy);
            Files.setLastModifiedTime(copy, Files.getLastModifiedTime(file));
            Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("r--r--r--"));
            Folders.sync(copy);
        }
        Folders.sync(shared);
    }

    public static void link(Path shared, Path draft) throws IOException {
        for (Path file : filesIn(shared)) {
            Files.createSymbolicLink(draft.resolve(file.getFileName()), file);
        }
    }

    /** A folder among them holds only what has been derived from them. */
    private static List<Path> filesIn(Path folder) throws IOException {
        return Folders.list(folder).stream().filter(Files::isRegularFile).toList();
    }
}
