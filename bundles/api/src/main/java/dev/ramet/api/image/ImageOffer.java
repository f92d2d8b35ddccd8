package dev.ramet.api.image;

import dev.ramet.api.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/** One exact image that an {@link ImageSource} can deliver. */
@ConsumerType
public interface ImageOffer {
    /** The digest of its configuration, as {@code sha256:HEX}. An image that is already stored is not fetched. */
    String id();

    /** The digest of the manifest or index that a registry serves under the name; empty for other sources. */
    default String registryDigest() {
        return "";
    }

    /**
     * Delivers the image. May block, and must stop when interrupted.
     *
     * @param scratch an empty folder, which the store deletes afterwards
     * @return an OCI layout, an OCI or Docker archive, or a folder as skopeo's {@code dir:} writes it, holding this image
     */
    Path fetch(Path scratch, Progress progress) throws IOException;

    /** The same, but the store will not read the layers that it has already, so any file of the right size can stand for each. */
    default Path fetchMissing(Path scratch, StoredLayers stored, Progress progress) throws IOException {
        return fetch(scratch, progress);
    }

    /** What the store has of an image. */
    interface StoredLayers {
        /** Whether it has any layer that some image could share. If not, there is no need to ask. */
        boolean any();

        /** How many of the layers with these diff ids it has, counted from the bottom. */
        int count(List<String> diffIds) throws IOException;
    }
}
