package dev.ramet.builder.buildah.internal;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.oci.LayoutWriter;
import dev.ramet.support.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Writes an image of layers that Ramet has made, as the folder that Buildah calls {@code dir:}. That keeps Docker's parts of its configuration. */
final class FlatImage {
    private FlatImage() {}

    /** Moves the layers into the folder. */
    static Path write(Path folder, ObjectNode configuration, List<Path> layers, String comment) throws IOException {
        Files.writeString(Files.createDirectory(folder).resolve("version"), "Directory Transport Version: 1.1\n");
        ArrayNode diffIds =
                configuration.putObject("rootfs").put("type", "layers").putArray("diff_ids");
        ArrayNode history = configuration.putArray("history");
        List<ObjectNode> stored = new ArrayList<>();
        for (Path layer : layers) {
            stored.add(add(folder, layer, "image.rootfs.diff.tar"));
            diffIds.add(stored.getLast().get("digest"));
            history.addObject()
                    .put("comment", comment)
                    .put("created", configuration.path("created").asText(Instant.EPOCH.toString()));
        }
        ObjectNode manifest = Json.MAPPER
                .createObjectNode()
                .put("schemaVersion", 2)
                .put("mediaType", "application/vnd.docker.distribution.manifest.v2+json");
        manifest.set(
                "config",
                add(
                        folder,
                        Files.write(folder.resolve("config"), Json.MAPPER.writeValueAsBytes(configuration)),
                        "container.image.v1+json"));
        manifest.putArray("layers").addAll(stored);
        Json.MAPPER.writeValue(folder.resolve("manifest.json").toFile(), manifest);
        return folder;
    }

    private static ObjectNode add(Path folder, Path file, String type) throws IOException {
        return LayoutWriter.moveBlob(file, "application/vnd.docker." + type, folder);
    }
}
