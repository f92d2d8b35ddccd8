package dev.ramet.api.image;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/**
 * A stored image.
 *
 * @param id the digest of its configuration, as {@code sha256:HEX}
 * @param names the names it is stored under
 * @param fileSystem its layers merged into one squashfs file, never changed; hard-link it to keep it
 * @param bytes the size of that file
 */
public record Image(String id, List<String> names, ImageConfig config, Path fileSystem, long bytes, Instant stored) {
    public Image {
        names = List.copyOf(names);
    }
}
