package dev.ramet.api.image;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * A stored image.
 *
 * @param id the digest of its configuration, as {@code sha256:HEX}
 * @param names the names it is stored under
 * @param fileSystem its lowest tier. A tier is a squashfs file with what a run of layers changed, and never changes; hard-link it to keep it
 * @param bytes the size of all its tiers, some of which other images may have too
 * @param upperTiers bottom first, to be stacked as by an overlay file system, whose whiteouts they hold
 */
public record Image(
        String id,
        List<String> names,
        ImageConfig config,
        Path fileSystem,
        long bytes,
        Instant stored,
        List<Path> upperTiers) {
    /** Each is a drive of the guest. */
    public static final int MAX_TIERS = 6;

    public Image {
        names = List.copyOf(names);
        upperTiers = List.copyOf(upperTiers);
    }

    /** One of a single tier. */
    public Image(String id, List<String> names, ImageConfig config, Path fileSystem, long bytes, Instant stored) {
        this(id, names, config, fileSystem, bytes, stored, List.of());
    }

    /** Bottom first. */
    public List<Path> tiers() {
        return Stream.concat(Stream.of(fileSystem), upperTiers.stream()).toList();
    }
}
