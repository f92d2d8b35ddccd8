package dev.ramet.core.internal.folder;

import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The drivers' files: {@code share-N/NAME} in a VM's folder, and {@code share-N-NAME} in a snapshot, which is flat. */
public final class ShareFolders {
    private static final Pattern FOLDER = Pattern.compile("share-\\d+");
    private static final Pattern SAVED = Pattern.compile("(share-\\d+)-(.+)");

    private ShareFolders() {}

    public static Path of(Path vmFolder, int number) {
        return vmFolder.resolve("share-" + number);
    }

    /** The one file of a share's state that a snapshot may have when it is imported. */
    public static String journalOf(int number) {
        return "share-" + number + "-journal";
    }

    public static void flatten(Path saved, int number, Path snapshot) throws IOException {
        for (Path file : Folders.list(saved)) {
            Files.move(file, Path.of(of(snapshot, number) + "-" + file.getFileName()));
        }
        Files.delete(saved);
    }

    /** Gives a clone those of the snapshot's files that are its shares'. */
    public static void populate(Path snapshot, Set<String> files, Path clone) throws IOException {
        for (String file : files) {
            Matcher saved = SAVED.matcher(file);
            if (saved.matches()) {
                Folders.linkOrCopy(
                        snapshot.resolve(file),
                        Files.createDirectories(clone.resolve(saved.group(1))).resolve(saved.group(2)));
            }
        }
    }

    /** For a VM whose processes have ended. Its view stays for as long as its record. */
    public static void release(Path vmFolder) throws IOException {
        for (Path folder : Folders.list(vmFolder)) {
            if (FOLDER.matcher(String.valueOf(folder.getFileName())).matches()) {
                Holdings.release(folder);
                Folders.delete(folder);
            }
        }
        if (!Files.exists(vmFolder.resolve(VmRecord.FILE))) {
            ShareViews.remove(vmFolder);
        }
    }
}
