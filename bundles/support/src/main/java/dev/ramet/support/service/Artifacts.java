package dev.ramet.support.service;

import dev.ramet.api.Caller;
import dev.ramet.api.image.ArtifactRegistry;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** A registry's artifacts, which can also be looked up and deleted. */
@ProviderType
public interface Artifacts extends ArtifactRegistry {
    /**
     * What a reference stands for just now.
     *
     * @param pinned the reference by digest
     * @param type empty for an image
     */
    record Artifact(String pinned, String type) {}

    /** Fetches only the manifest. Empty if the registry says that it has none. */
    Optional<Artifact> find(String reference, Caller caller);

    /** Many registries refuse this. */
    void delete(String reference, Caller caller);
}
