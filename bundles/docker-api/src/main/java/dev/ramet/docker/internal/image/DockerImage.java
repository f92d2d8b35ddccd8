package dev.ramet.docker.internal.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.Architecture;
import dev.ramet.api.RametException;
import dev.ramet.api.image.Image;
import dev.ramet.api.image.ImageConfig;
import dev.ramet.api.service.ImageDetails;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.docker.internal.http.DockerJson;
import dev.ramet.oci.Configuration;
import dev.ramet.oci.ImageName;
import dev.ramet.oci.tar.TarEntry;
import dev.ramet.support.Digests;
import java.io.IOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A stored image or a snapshot, as Docker names it.
 *
 * @param stored when it came into this home
 * @param snapshot null for a stored image
 */
public record DockerImage(
        String id,
        List<String> tags,
        List<String> digests,
        Instant stored,
        long bytes,
        ImageConfig config,
        JsonNode document,
        @Nullable String snapshot) {
    public static final String SNAPSHOTS = "ramet.snapshot/";

    static DockerImage of(Image image, ImageDetails details) {
        // The other names are paths of archives.
        List<ImageName> names = image.names().stream()
                .flatMap(name -> ImageName.parse(name).stream())
                .toList();
        Stream<ImageName> served = details.digests().entrySet().stream()
                .flatMap(entry -> ImageName.parse(entry.getKey()).stream()
                        .map(name -> new ImageName(name.registry(), name.repository(), "@" + entry.getValue())));
        return new DockerImage(
                image.id(),
                shorten(names.stream().filter(name -> name.digest().isEmpty())),
                shorten(Stream.concat(
                        names.stream().filter(name -> name.digest().isPresent()), served)),
                image.stored(),
                image.bytes(),
                image.config(),
                DockerJson.parse(details.configuration().getBytes(UTF_8), "the image's configuration"),
                null);
    }

    /** As if it had been committed: its configuration is that of its workload. */
    static DockerImage of(SnapshotInfo snapshot, Architecture architecture, WorkloadConfig workload) {
        ObjectNode document = DockerJson.MAPPER
                .createObjectNode()
                .put("architecture", architecture.word())
                .put("created", snapshot.created().toString());
        document.set("config", DockerJson.MAPPER.valueToTree(workload));
        try {
            return new DockerImage(
                    idOf(snapshot),
                    List.of(nameOf(snapshot) + ":latest"),
                    List.of(),
                    snapshot.created(),
                    snapshot.diskBytes(),
                    new Configuration(DockerJson.MAPPER.writeValueAsBytes(document)).settings(),
                    document,
                    snapshot.name());
        } catch (IOException e) {
            throw RametException.cannot("describe the snapshot " + snapshot.name(), e);
        }
    }

    static String idOf(SnapshotInfo snapshot) {
        return Digests.of((snapshot.name() + "@" + snapshot.created()).getBytes(UTF_8));
    }

    static String nameOf(SnapshotInfo snapshot) {
        return SNAPSHOTS + snapshot.name().toLowerCase(Locale.ROOT);
    }

    Architecture architecture() {
        return Architecture.named(document.path("architecture").asText()).orElse(Architecture.HOST);
    }

    /** When it was built. One that does not say has the time at which it was stored. */
    Instant created() {
        return timeOf(document, stored);
    }

    static Instant timeOf(JsonNode made, Instant otherwise) {
        try {
            return OffsetDateTime.parse(made.path("created").asText()).toInstant();
        } catch (DateTimeParseException e) {
            return otherwise;
        }
    }

    /** Spelled as the mounts are. Compose compares the two, and would not hand on the volume of a {@code VOLUME /data/}. */
    public static List<String> volumePaths(ImageConfig config) {
        return config.volumes().stream()
                .map(path -> "/" + String.join("/", TarEntry.components(path)))
                .toList();
    }

    /** Clients put every short name on Docker Hub, those of Ramet's own sources too. */
    public static String shorten(String name) {
        return name.replaceFirst("^docker\\.io/(library/(?!.*/))?", "");
    }

    private static List<String> shorten(Stream<ImageName> names) {
        return names.map(name -> shorten(name.toString())).distinct().sorted().toList();
    }
}
