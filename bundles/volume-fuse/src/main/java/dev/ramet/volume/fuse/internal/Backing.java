package dev.ramet.volume.fuse.internal;

import dev.ramet.linux.FileHandle;
import dev.ramet.linux.SystemError;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Where the files of a share are: on the host, or in a clone's view. Whoever opens a handle closes it. */
interface Backing extends AutoCloseable {
    /** The shared folder, or the one that the single file is in. It is closed with this. */
    FileHandle folder();

    /** Empty if all of the folder is shared. */
    Optional<String> singleFile();

    /** The folder in which open files are kept once they have lost their names. */
    FileHandle openOrphans() throws SystemError;

    /** Copies a file of the host to there. */
    void copyToOrphans(Path file, String name) throws IOException;

    Owners owners();

    Watcher watcher();

    /** Whether other shares may yet come back for their locks. */
    boolean awaitsLockHolders();

    /** The same files, for a reader that may outlast this. */
    Backing reopen() throws IOException;

    @Override
    void close();
}
