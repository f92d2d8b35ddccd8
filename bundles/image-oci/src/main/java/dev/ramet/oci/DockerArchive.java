package dev.ramet.oci;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.Architecture;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What {@code docker save} writes: layers in a folder each or, since Docker 25, among an OCI layout's blobs. */
final class DockerArchive {
    private static final Pattern NAMED_BY_DIGEST =
            Pattern.compile("(?:blobs/sha256/|sha256:)([0-9a-f]{64})|([0-9a-f]{64})\\.json");

    private DockerArchive() {}

    static List<ListedImage> list(Members members, JsonNode manifest) {
        return manifest.valueStream().map(entry -> listed(members, entry)).toList();
    }

    private static ListedImage listed(Members members, JsonNode entry) {
        List<String> tags = Documents.strings(entry.path("RepoTags"));
        List<ImageName> names =
                tags.stream().flatMap(tag -> ImageName.parse(tag).stream()).toList();
        return new ListedImage(tags, names, architecture -> open(members, entry, architecture));
    }

    private static PackedImage open(Members members, JsonNode entry, Architecture architecture) throws IOException {
        String configPath = Documents.text(entry, "Config");
        byte[] config = Documents.read("the configuration", members.get(configPath));
        ContentDigest configDigest = digestIn(configPath);
        if (configDigest != null) {
            configDigest.verify("the configuration", config);
        }
        List<PackedImage.LayerBlob> layers = new ArrayList<>();
        for (String path : Documents.strings(entry.path("Layers"))) {
            layers.add(new PackedImage.LayerBlob(members.get(path), digestIn(path)));
        }
        return PackedImage.of(new Configuration(config), layers, architecture);
    }

    private static @Nullable ContentDigest digestIn(String path) {
        Matcher name = NAMED_BY_DIGEST.matcher(Members.normalize(path));
        return name.matches() ? new ContentDigest("sha256", name.group(name.group(1) != null ? 1 : 2)) : null;
    }
}
