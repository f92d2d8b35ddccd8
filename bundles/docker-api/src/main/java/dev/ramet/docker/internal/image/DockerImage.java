package dev.ramet.docker.internal.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.image.Image;
import dev.ramet.api.image.ImageConfig;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.oci.ImageName;
import dev.ramet.support.Digests;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A stored image or a snapshot, as Docker names it.
 *
 * @param snapshot null for a stored image
 */
public record DockerImage(
        String id,
        List<String> tags,
        List<String> digests,
        Instant created,
        long bytes,
        ImageConfig config,
        @Nullable String snapshot) {
    public static final String SNAPSHOTS = "ramet.snapshot/";
    private static final ImageConfig UNKNOWN =
            new ImageConfig(List.of(), List.of(), List.of(), "", "", "", Map.of(), null, List.of(), List.of());

    static DockerImage of(Image image) {
        // The other names are paths of archives.
        List<ImageName> names = image.names().stream()
                .flatMap(name -> ImageName.parse(name).stream())
                .toList();
        return new DockerImage(
                image.id(),
                names.stream()
                        .filter(name -> name.digest().isEmpty())
                        .map(name -> shorten(name.toString()))
                        .toList(),
                names.stream()
                        .filter(name -> name.digest().isPresent())
                        .map(name -> shorten(name.toString()))
                        .toList(),
                image.stored(),
                image.bytes(),
                image.config(),
                null);
    }

    static DockerImage of(SnapshotInfo snapshot) {
        return new DockerImage(
                Digests.of((snapshot.name() + "@" + snapshot.created()).getBytes(UTF_8)),
                List.of(SNAPSHOTS + snapshot.name().toLowerCase(Locale.ROOT) + ":latest"),
                List.of(),
                snapshot.created(),
                snapshot.diskBytes(),
                UNKNOWN,
                snapshot.name());
    }

    /** Clients put every short name on Docker Hub, those of Ramet's own sources too. */
    public static String shorten(String name) {
        return name.replaceFirst("^docker\\.io/(library/(?!.*/))?", "");
    }
}
