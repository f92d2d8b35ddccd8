package dev.ramet.oci;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.Architecture;
import dev.ramet.support.Digests;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/**
 * The parts of one platform's image, from an OCI or a Docker schema 2 manifest.
 *
 * @param digest that of the manifest itself
 * @param document the manifest itself, with one character for each byte
 */
public record Manifest(ContentDigest digest, String document, Descriptor config, List<Descriptor> layers) {
    static final int MAX_INDEX_DEPTH = 8;

    /** Supplies the manifest or index that an index points to. */
    public interface Loader {
        byte[] load(Descriptor descriptor) throws IOException;
    }

    /** Reads a manifest, or follows an index to that of the architecture, verifying each document that it loads. */
    public static Manifest resolve(byte[] document, Architecture architecture, Loader loader) throws IOException {
        byte[] content = document;
        ContentDigest digest = ContentDigest.parse(Digests.of(content));
        for (int depth = 0; depth <= MAX_INDEX_DEPTH; depth++) {
            JsonNode tree = Documents.parse("the manifest", content);
            if (!tree.has("manifests")) {
                return of(digest, content, tree);
            }
            Descriptor chosen = choose(tree.path("manifests").valueStream().toList(), architecture);
            digest = chosen.digest();
            content = loader.load(chosen);
            digest.verify("the manifest", content);
        }
        throw new IOException("its indexes are nested more than " + MAX_INDEX_DEPTH + " deep");
    }

    /** Prefers an entry that names the architecture to one that names none, and the plainest variant. */
    static Descriptor choose(List<JsonNode> entries, Architecture architecture) throws IOException {
        if (entries.isEmpty()) {
            throw new IOException("its index lists no image");
        }
        Function<JsonNode, Platform> platform = entry -> Platform.of(entry.path("platform"));
        return Descriptor.of(entries.stream()
                .filter(entry -> platform.apply(entry).fits(architecture))
                .min(Comparator.comparing(
                        platform,
                        Comparator.comparing(
                                        (Platform each) -> each.architecture().isEmpty())
                                .thenComparing(Platform::variant)))
                .orElseThrow(
                        () -> Platform.mismatch(entries.stream().map(platform).toList(), architecture)));
    }

    private static Manifest of(ContentDigest digest, byte[] content, JsonNode tree) throws IOException {
        if (tree.has("fsLayers")) {
            throw new IOException("it has a Docker schema 1 manifest; convert it with skopeo copy --format v2s2");
        }
        String configType = Documents.text(tree.path("config"), "mediaType");
        if (!tree.has("config") || !(configType.isEmpty() || configType.contains("image"))) {
            throw new IOException("it is not a container image");
        }
        List<Descriptor> layers = new ArrayList<>();
        for (JsonNode layer : tree.path("layers")) {
            if (Documents.text(layer, "mediaType").endsWith("+encrypted")) {
                throw new IOException("its layers are encrypted; decrypt them with skopeo copy --decryption-key");
            }
            layers.add(Descriptor.of(layer));
        }
        return new Manifest(
                digest, new String(content, ISO_8859_1), Descriptor.of(tree.path("config")), List.copyOf(layers));
    }
}
