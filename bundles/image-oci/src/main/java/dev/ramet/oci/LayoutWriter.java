package dev.ramet.oci;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.Architecture;
import dev.ramet.support.Digests;
import dev.ramet.support.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** Writes an OCI layout of small images, whose blobs fit in memory. */
public final class LayoutWriter {
    private static final String TYPE_PREFIX = "application/vnd.oci.image.";

    private final Path folder;

    public LayoutWriter(Path folder) {
        this.folder = folder;
    }

    /** A configuration with the given {@code config} object and uncompressed layers. */
    public static byte[] configuration(Architecture architecture, JsonNode settings, List<byte[]> layers)
            throws IOException {
        ObjectNode tree = Json.MAPPER
                .createObjectNode()
                .put("architecture", architecture.word())
                .put("os", "linux");
        tree.set("config", settings);
        ArrayNode diffIds = tree.putObject("rootfs").put("type", "layers").putArray("diff_ids");
        layers.forEach(layer -> diffIds.add(Digests.of(layer)));
        return Json.MAPPER.writeValueAsBytes(tree);
    }

    /** Stores an image's blobs, and returns its manifest's descriptor. */
    public ObjectNode addImage(byte[] configuration, List<byte[]> layers) throws IOException {
        ObjectNode manifest = Json.MAPPER.createObjectNode().put("schemaVersion", 2);
        manifest.set("config", addBlob("config.v1+json", configuration));
        ArrayNode descriptors = manifest.putArray("layers");
        for (byte[] layer : layers) {
            descriptors.add(addBlob("layer.v1.tar", layer));
        }
        return addBlob("manifest.v1+json", Json.MAPPER.writeValueAsBytes(manifest));
    }

    /** Stores an index as a blob, and returns its descriptor. */
    public ObjectNode addIndex(List<ObjectNode> descriptors) throws IOException {
        return addBlob("index.v1+json", index(descriptors));
    }

    /** Makes the folder a layout of these images. */
    public Path finish(List<ObjectNode> descriptors) throws IOException {
        Files.writeString(folder.resolve("oci-layout"), "{\"imageLayoutVersion\":\"1.0.0\"}");
        Files.write(folder.resolve(OciLayout.INDEX), index(descriptors));
        return folder;
    }

    private static byte[] index(List<ObjectNode> descriptors) throws IOException {
        ObjectNode index = Json.MAPPER.createObjectNode().put("schemaVersion", 2);
        index.putArray("manifests").addAll(descriptors);
        return Json.MAPPER.writeValueAsBytes(index);
    }

    private ObjectNode addBlob(String type, byte[] content) throws IOException {
        String digest = Digests.of(content);
        Path file = folder.resolve(OciLayout.pathOf(ContentDigest.parse(digest)));
        Files.createDirectories(requireNonNull(file.getParent()));
        Files.write(file, content);
        return descriptor(TYPE_PREFIX + type, digest, content.length);
    }

    /** Moves a file into a folder of skopeo's and Buildah's format {@code dir:}, and returns its descriptor. */
    public static ObjectNode moveBlob(Path file, String mediaType, Path folder) throws IOException {
        String digest = Digests.of(file);
        Path blob = Files.move(file, folder.resolve(Digests.hex(digest)), StandardCopyOption.REPLACE_EXISTING);
        return descriptor(mediaType, digest, Files.size(blob));
    }

    private static ObjectNode descriptor(String mediaType, String digest, long size) {
        return Json.MAPPER
                .createObjectNode()
                .put("mediaType", mediaType)
                .put("digest", digest)
                .put("size", size);
    }
}
