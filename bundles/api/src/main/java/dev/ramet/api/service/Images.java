package dev.ramet.api.service;

import dev.ramet.api.Architecture;
import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.image.Image;
import dev.ramet.api.image.PullPolicy;
import java.nio.file.Path;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** The image store. Methods throw {@link RametException} and leave nothing behind when they fail. */
@ProviderType
public interface Images {
    /** The image to run: a stored name or id, or else whatever a source fetches. Paths are read afresh. */
    Image resolve(String reference, Caller caller);

    /** Refuses an image that is not for this architecture. A name can stand for one image of each; the other methods prefer the host's. */
    Image resolve(String reference, PullPolicy policy, Architecture architecture, Caller caller);

    /** Fetches from the source even if the name is stored. */
    Image pull(String reference, Caller caller);

    /** Stores the images of an OCI or Docker archive, or of a layout folder, under the names it gives them. */
    default List<Image> load(Path archive, Caller caller) {
        return load(archive, List.of(), caller);
    }

    /** The same for an archive of one image, which gets these tags in the same step. */
    List<Image> load(Path archive, List<String> tags, Caller caller);

    List<Image> list();

    /** The stored image with this name, id or unambiguous id prefix. Fetches nothing. */
    Image get(String nameOrId);

    ImageDetails details(Image image);

    /** The space that these take together. What they share counts once. */
    long diskBytes(List<Image> images);

    /** Gives a stored image another name, in the form of a registry reference, and takes that from any other image. */
    void tag(String nameOrId, String name);

    /** Removes a name, and the image with its last name; given an id, the image. Its VMs keep their hard links. */
    void remove(String nameOrId);
}
