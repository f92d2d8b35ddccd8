package dev.ramet.api.vm;

import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** A command's output, in order, for one thread to read. */
@ProviderType
public interface OutputReader extends AutoCloseable {
    /** Blocks for the next bytes; empty at the end. Calling it tells the source that the previous ones are safe. */
    Optional<Output> next();

    @Override
    void close();
}
