package dev.ramet.api.storage;

import java.util.List;
import java.util.Objects;

/**
 * A disk with an ext4 file system, as files in one folder.
 *
 * @param layers bottom first; a VM writes only to the last
 */
public record Disk(long bytes, List<Layer> layers) {
    public Disk {
        layers = List.copyOf(layers);
    }

    /** One file, named relative to the folder. */
    public record Layer(String file, DiskFormat format) {
        public Layer {
            Objects.requireNonNull(file);
            Objects.requireNonNull(format);
        }
    }

    public Layer top() {
        return layers.getLast();
    }
}
