package dev.ramet.api.vm;

import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** The changes in a directory of a container, in order, for one thread to read. Clones do not inherit it. */
@ProviderType
public interface FileWatch extends AutoCloseable {
    /**
     * Blocks for the next change. It is empty once the directory is gone or the watch is closed. It throws if the VM went away,
     * and as {@code EXHAUSTED} if changes were lost because they were not read in time.
     */
    Optional<Event> next();

    /** Any thread may call it. */
    @Override
    void close();

    /**
     * A change.
     *
     * @param name relative to the watched directory
     */
    record Event(Kind kind, String name) {}

    /** A move gives {@link #RENAME} for the old name and {@link #CREATE} for the new. */
    enum Kind {
        CREATE,
        WRITE,
        REMOVE,
        RENAME,
        /** Its mode, owner or times. */
        CHMOD
    }
}
