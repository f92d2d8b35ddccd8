package dev.ramet.core.internal.folder;

import dev.ramet.api.RametException;
import dev.ramet.api.volume.ShareSite;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The folders of clones' views: {@code view} in a VM's folder. Where members of a group's copy have one in common, that is a link
 * to {@code views/ID} in the home, which has a file {@code user-VM} for each and goes with the last.
 */
public final class ShareViews {
    private static final String FOLDER = "view";
    private static final String USER = "user-";

    /** Puts a capture's files into a new view. */
    public interface Filler {
        void fill(Path view) throws IOException;
    }

    private ShareViews() {}

    /** Whether it is one of those in a VM's folder that outlast a run. */
    public static boolean isViewFile(String name) {
        return name.equals(FOLDER) || name.equals(CapturedShares.FILE);
    }

    /** Empty for a VM whose shares are all the host's. */
    public static Optional<Path> folderOf(Path vmFolder) throws IOException {
        return Files.exists(vmFolder.resolve(CapturedShares.FILE))
                ? Optional.of(vmFolder.resolve(FOLDER).toRealPath())
                : Optional.empty();
    }

    /** The views of a VM, by the numbers of its mounts. */
    public static Map<Integer, ShareSite.View> of(Path vmFolder) {
        try {
            Optional<Path> view = folderOf(vmFolder);
            Map<Integer, ShareSite.View> views = new HashMap<>();
            view.ifPresent(folder -> CapturedShares.in(vmFolder)
                    .orElseThrow()
                    .keys()
                    .forEach((number, key) -> views.put(number, new ShareSite.View(folder, key))));
            return views;
        } catch (IOException e) {
            throw RametException.cannot("find the clone's copy of its shared folders", e);
        }
    }

    /** Gives a clone a view of its own, in place of any that it has. */
    public static void create(Path vmFolder, CapturedShares captured, Filler filler) throws IOException {
        remove(vmFolder);
        filler.fill(Files.createDirectory(vmFolder.resolve(FOLDER)));
        captured.writeTo(vmFolder);
    }

    /** Gives a clone the view of this id, which is filled for the first to ask. */
    public static void join(Path vmFolder, CapturedShares captured, String id, Filler filler) throws IOException {
        remove(vmFolder);
        // Relative, so that a home can be moved.
        Path link = Files.createSymbolicLink(vmFolder.resolve(FOLDER), Path.of("..", "..", "views", id));
        Path view = targetOf(link);
        boolean first = !Files.exists(view);
        Files.createFile(Files.createDirectories(view).resolve(USER + vmFolder.getFileName()));
        if (first) {
            filler.fill(view);
        }
        captured.writeTo(vmFolder);
    }

    /** For a VM that is being removed, or is about to get another. */
    static void remove(Path vmFolder) throws IOException {
        Path own = vmFolder.resolve(FOLDER);
        if (Files.isSymbolicLink(own)) {
            leave(targetOf(own), vmFolder);
        }
        Folders.delete(own);
    }

    private static synchronized void leave(Path view, Path vmFolder) throws IOException {
        Files.deleteIfExists(view.resolve(USER + vmFolder.getFileName()));
        if (Folders.list(view).stream()
                .noneMatch(file -> String.valueOf(file.getFileName()).startsWith(USER))) {
            Folders.delete(view);
        }
    }

    private static Path targetOf(Path link) throws IOException {
        return link.resolveSibling(Files.readSymbolicLink(link)).normalize();
    }
}
