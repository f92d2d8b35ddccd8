package dev.ramet.api.image;

import dev.ramet.api.Architecture;
import dev.ramet.api.Caller;
import dev.ramet.api.Plugin;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A plug-in that fetches images by name. The source with the highest {@code service.ranking} that claims a reference
 * serves it; the built-in registry source, which claims nearly everything, ranks below zero. A source only delivers
 * files: the store verifies them and merges the layers.
 */
@ConsumerType
public interface ImageSource extends Plugin {
    /**
     * Claims a reference, from its text alone.
     *
     * @param reference as the user typed it
     * @return the full name to store the image under, or empty if the reference is not for this source
     */
    Optional<String> claim(String reference);

    /**
     * Finds what a claimed name stands for now, without fetching layers. May block, and must stop when interrupted.
     *
     * @return empty if the source has no such image
     * @throws RametException if the source cannot tell, or can say better than Ramet why there is none
     */
    Optional<ImageOffer> find(String name, Caller caller);

    /** The same, where a name can stand for an image of each architecture. The store refuses an offer of another. */
    default Optional<ImageOffer> find(String name, Architecture architecture, Caller caller) {
        return find(name, caller);
    }

    /**
     * Whether {@link #find} is cheap and needs no network. If so it is called on every use of a name that came from this
     * source, so that a rebuilt image is noticed. Otherwise a stored name changes only when it is pulled.
     */
    boolean isLocal();
}
