package dev.ramet.oci;

import dev.ramet.api.Architecture;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An image, as it lies in a layout or an archive. */
public record PackedImage(Configuration configuration, List<Layer> layers) {
    private static final int MAX_LAYERS = 1024;

    /** A layer as its manifest gives it. */
    record LayerBlob(Blob blob, @Nullable ContentDigest digest) {}

    static PackedImage of(Configuration configuration, List<LayerBlob> blobs, Architecture architecture)
            throws IOException {
        configuration.require(architecture);
        if (blobs.size() > MAX_LAYERS) {
            throw new IOException("it has more than " + MAX_LAYERS + " layers");
        }
        List<String> diffIds = configuration.diffIds();
        if (diffIds.size() != blobs.size()) {
            throw new IOException(
                    "its manifest lists %d layers and its configuration %d".formatted(blobs.size(), diffIds.size()));
        }
        List<Layer> layers = new ArrayList<>();
        for (LayerBlob blob : blobs) {
            layers.add(new Layer(blob.blob, blob.digest, ContentDigest.parse(diffIds.get(layers.size()))));
        }
        return new PackedImage(configuration, List.copyOf(layers));
    }
}
