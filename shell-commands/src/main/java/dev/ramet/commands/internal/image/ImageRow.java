package dev.ramet.commands.internal.image;

import dev.ramet.api.image.Image;
import dev.ramet.support.Digests;
import java.time.Instant;
import java.util.List;

/** An image as it is shown. */
public record ImageRow(String id, List<String> names, long bytes, Instant stored) {
    static ImageRow of(Image image) {
        return new ImageRow(image.id(), image.names(), image.bytes(), image.stored());
    }

    String shortId() {
        return Digests.hex(id).substring(0, 12);
    }

    String label() {
        return names.isEmpty() ? id : String.join(", ", names);
    }
}
