package dev.ramet.oci;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;

/** One document's pointer to another, or to a layer. */
public record Descriptor(ContentDigest digest, long size) {
    static Descriptor of(JsonNode node) throws IOException {
        if (!node.path("size").canConvertToLong() || node.path("size").asLong() < 0) {
            throw new IOException("a descriptor has no valid size");
        }
        return new Descriptor(
                ContentDigest.parse(Documents.text(node, "digest")),
                node.path("size").asLong());
    }
}
