package dev.ramet.api.storage;

import dev.ramet.api.host.Finding;
import java.nio.file.Path;
import org.osgi.annotation.versioning.ConsumerType;

/** The ability of a {@link Storage} to make a file system that it works on. */
@ConsumerType
public interface StoreMaking {
    /** Makes one in a file beside the folder, mounts it there if it may, and says what is left to do. */
    Finding makeStore(Path folder, long bytes);
}
