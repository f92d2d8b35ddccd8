package dev.ramet.oci;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The OCI image layout, as a folder or archived. */
final class OciLayout {
    static final String INDEX = "index.json";

    private static final String TAG_ANNOTATION = "org.opencontainers.image.ref.name";
    private static final String NAME_ANNOTATION = "io.containerd.image.name";

    /** Entries with the same label are one image's platforms. */
    private record Label(String tag, String name) {}

    private OciLayout() {}

    static String pathOf(ContentDigest digest) {
        return "blobs/" + digest.algorithm() + "/" + digest.hex();
    }

    static List<ListedImage> list(Members members, JsonNode index) {
        Map<Label, List<JsonNode>> labelled = new LinkedHashMap<>();
        List<JsonNode> unlabelledPlatforms = new ArrayList<>();
        BlobStore blobs = new BlobStore(members, OciLayout::pathOf);
        List<ListedImage> images = new ArrayList<>();
        for (JsonNode entry : index.path("manifests")) {
            JsonNode annotations = entry.path("annotations");
            Label label = new Label(
                    Documents.text(annotations, TAG_ANNOTATION), Documents.text(annotations, NAME_ANNOTATION));
            if (!label.tag.isEmpty() || !label.name.isEmpty()) {
                labelled.computeIfAbsent(label, _ -> new ArrayList<>()).add(entry);
            } else if (entry.has("platform")) {
                unlabelledPlatforms.add(entry);
            } else if (!entry.has("artifactType")) {
                images.add(listed(blobs, label, List.of(entry)));
            }
        }
        labelled.forEach((label, entries) -> images.add(listed(blobs, label, entries)));
        if (!unlabelledPlatforms.isEmpty()) {
            images.add(listed(blobs, new Label("", ""), unlabelledPlatforms));
        }
        return images;
    }

    private static ListedImage listed(BlobStore blobs, Label label, List<JsonNode> entries) {
        // Podman reads a tag that names no registry as the name of a local image.
        Optional<ImageName> name = ImageName.parse(label.name).or(() -> ImageName.parse(label.tag, ImageName.LOCAL));
        return new ListedImage(
                Stream.of(label.tag, label.name).filter(tag -> !tag.isEmpty()).toList(),
                name.stream().toList(),
                architecture -> blobs.image(
                        blobs.document("the manifest", Manifest.choose(entries, architecture)), architecture));
    }
}
