package dev.ramet.volume.fuse.internal;

import dev.ramet.linux.FileHandle;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Tells one share what others do to its files. */
interface Watcher extends AutoCloseable {
    /** The kinds are inotify's. The name is empty for a change of the folder itself. */
    record Change(Node.Name name, int kinds) {}

    /** One folder's. */
    interface Watch {
        void cancel();
    }

    void onChange(Runnable action);

    /** Empty if the folder's changes cannot be known. */
    Optional<Watch> watch(Node folder, FileHandle file);

    boolean hasNews();

    /**
     * All that has happened up to this moment, and has not been taken.
     *
     * @param own tells what the guest has just done itself, for a watcher that cannot
     */
    List<Change> take(Nodes nodes, Predicate<Change> own);

    /** Whether changes have been lost since the last call. */
    boolean takeOverflow();

    @Override
    void close();
}
