package dev.ramet.api.vm;

import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** A command's output, in order, for one thread to read. */
@ProviderType
public interface OutputReader extends AutoCloseable {
    /**
     * Blocks for the next bytes; empty at the end. Calling it tells the source that the previous ones are safe.
     *
     * @throws LogGap if a log has dropped them before they were read
     */
    Optional<Output> next();

    /** How much had left the log before this reader began, if any of that may have been wanted. */
    default long droppedBytes() {
        return 0;
    }

    /** For after the end: throws {@link LogGap} if the beginning was missing. */
    default void requireWhole() {
        if (droppedBytes() > 0) {
            throw new LogGap(droppedBytes());
        }
    }

    @Override
    void close();
}
