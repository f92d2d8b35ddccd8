package dev.ramet.volume.fuse.internal;

import dev.ramet.api.volume.ShareSite;
import dev.ramet.linux.FileHandle;
import dev.ramet.linux.FileStatus;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SparseFiles;
import dev.ramet.linux.SystemError;
import dev.ramet.volume.fuse.internal.view.View;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** A share of a clone. Its view keeps any owner and mode as they are, whoever the daemon runs as. */
record ViewBacking(
        Views views,
        ShareSite.View place,
        View view,
        ViewWatcher watcher,
        FileHandle folder,
        Optional<String> singleFile)
        implements Backing {
    static ViewBacking open(Views views, ShareSite.View place) throws IOException {
        ViewWatcher user = new ViewWatcher();
        View view = views.join(place, user);
        try {
            Optional<String> singleFile = view.singleFileOf(user);
            return new ViewBacking(views, place, view, user, view.folderOf(user), singleFile);
        } catch (SystemError e) {
            views.leave(view, user);
            throw e;
        }
    }

    @Override
    public FileHandle openOrphans() throws SystemError {
        return view.orphansOf(watcher);
    }

    @Override
    public void copyToOrphans(Path file, String name) throws IOException {
        try (FileHandle orphans = openOrphans()) {
            orphans.makeNode(name, FileStatus.REGULAR | 0600, 0);
            try (FileHandle copy = orphans.below(name, OpenFile.WRITE, 0)) {
                copy.truncate(Files.size(file));
                SparseFiles.forEachRun(file, (offset, pages) -> {
                    if (copy.write(pages, offset, false) < pages.remaining()) {
                        throw new SystemError(SystemError.ENOSPC);
                    }
                });
            }
        }
    }

    @Override
    public Owners owners() {
        return new Owners.AsTheyAre();
    }

    @Override
    public boolean awaitsLockHolders() {
        return view.awaitsLockHolders();
    }

    @Override
    public Backing reopen() throws IOException {
        return open(views, place);
    }

    @Override
    public void close() {
        folder.close();
        views.leave(view, watcher);
    }
}
