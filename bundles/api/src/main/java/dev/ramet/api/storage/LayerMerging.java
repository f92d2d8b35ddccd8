package dev.ramet.api.storage;

import java.nio.file.Path;
import org.osgi.annotation.versioning.ConsumerType;

/** The ability of a {@link Storage} to make one layer of several, on a disk that no VM is writing. */
@ConsumerType
public interface LayerMerging {
    /**
     * Replaces the layer with this index, by one rename, with a new file that holds the layers above it as well. Ramet
     * deletes those. The bottom layer is never merged.
     */
    void merge(Disk disk, Path folder, int lowest);
}
