package dev.ramet.oci;

import dev.ramet.api.Architecture;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Files that are named after their digests.
 *
 * @param naming gives a digest's path among the members
 */
record BlobStore(Members members, Function<ContentDigest, String> naming) {
    /** The image that a manifest or an index describes. */
    PackedImage image(byte[] document, Architecture architecture) throws IOException {
        Manifest manifest =
                Manifest.resolve(document, architecture, descriptor -> document("the manifest", descriptor));
        Configuration configuration = new Configuration(document("the configuration", manifest.config()));
        List<PackedImage.LayerBlob> layers = new ArrayList<>();
        for (Descriptor layer : manifest.layers()) {
            layers.add(new PackedImage.LayerBlob(blob("layer " + (layers.size() + 1), layer), layer.digest()));
        }
        return PackedImage.of(configuration, layers, architecture);
    }

    byte[] document(String what, Descriptor descriptor) throws IOException {
        byte[] content = Documents.read(what, blob(what, descriptor));
        descriptor.digest().verify(what, content);
        return content;
    }

    private Blob blob(String what, Descriptor descriptor) throws IOException {
        Blob blob = members.get(naming.apply(descriptor.digest()));
        if (blob.size() != descriptor.size()) {
            throw new IOException("%s is corrupt: the blob with the digest %s has %d bytes, not %d"
                    .formatted(what, descriptor.digest(), blob.size(), descriptor.size()));
        }
        return blob;
    }
}
