package dev.ramet.volume.fuse.internal;

import dev.ramet.linux.FileHandle;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.Reflinks;
import dev.ramet.linux.SystemError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** A folder or file of the host. Its orphans are in the share's own folder. */
record HostBacking(
        FileHandle folder, Optional<String> singleFile, Path own, Owners owners, Watches watches, Watcher watcher)
        implements Backing {
    static HostBacking open(Path source, Path own, Owners owners, Watches watches) throws SystemError {
        boolean isFolder = Files.isDirectory(source);
        // Another guest may have put a link into the path since it was checked.
        try (OpenFile slash = OpenFile.open(Path.of("/"), OpenFile.PATH)) {
            return new HostBacking(
                    slash.below("." + (isFolder ? source : source.getParent()) + "/.", OpenFile.PATH, 0),
                    isFolder ? Optional.empty() : Optional.of(String.valueOf(source.getFileName())),
                    own,
                    owners,
                    watches,
                    watches.subscribe());
        }
    }

    @Override
    public FileHandle openOrphans() throws SystemError {
        return OpenFile.open(own, OpenFile.PATH);
    }

    @Override
    public void copyToOrphans(Path file, String name) throws IOException {
        Reflinks.copy(file, own.resolve(name));
    }

    @Override
    public boolean awaitsLockHolders() {
        return false;
    }

    @Override
    public Backing reopen() throws SystemError {
        return new HostBacking(folder.reopen(OpenFile.PATH), singleFile, own, owners, watches, watches.subscribe());
    }

    @Override
    public void close() {
        watcher.close();
        folder.close();
    }
}
