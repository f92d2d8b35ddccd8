package dev.ramet.oci;

import dev.ramet.api.Architecture;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An image that a layout or an archive lists.
 *
 * @param tags what it can be picked by, as written there
 * @param names what it asks to be stored as
 */
public record ListedImage(List<String> tags, List<ImageName> names, Opener opener) {
    /** Reads an image's documents. That is put off, so that one image's faults do not keep another from being used. */
    public interface Opener {
        PackedImage open(Architecture architecture) throws IOException;
    }

    /** Opens the host's, or failing that the one for the other architecture. */
    public PackedImage openAny() throws IOException {
        try {
            return opener.open(Architecture.HOST);
        } catch (Platform.Mismatch forHost) {
            try {
                return opener.open(Architecture.HOST == Architecture.AMD64 ? Architecture.ARM64 : Architecture.AMD64);
            } catch (Platform.Mismatch forOther) {
                throw forHost;
            }
        }
    }

    /** The image with this tag. Given none: the only image, or else the one tagged {@code latest}. */
    public static ListedImage pick(List<ListedImage> images, @Nullable String tag) throws IOException {
        if (tag == null && images.size() == 1) {
            return images.getFirst();
        }
        String wanted = Objects.requireNonNullElse(tag, "latest");
        for (ListedImage image : images) {
            if (image.tags.contains(wanted)
                    || ImageName.parse(wanted).filter(image.names::contains).isPresent()) {
                return image;
            }
        }
        String tags = images.stream()
                .flatMap(image -> image.tags.stream())
                .limit(20)
                .map(Documents::quote)
                .collect(Collectors.joining(", "));
        String problem =
                tag == null ? "it holds " + images.size() + " images" : "it has no tag " + Documents.quote(tag);
        throw new IOException(
                problem + (tags.isEmpty() ? "; none is tagged" : "; end the reference with :TAG, one of " + tags));
    }
}
