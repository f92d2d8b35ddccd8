package dev.ramet.api.image;

import dev.ramet.api.Progress;
import java.io.IOException;
import java.nio.file.Path;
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
}
