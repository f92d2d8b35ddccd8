package dev.ramet.support.service;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.image.ArtifactRegistry;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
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

    /** For a component whose reference to the registry's bundle is optional. */
    static <T extends ArtifactRegistry> T require(@Nullable T registry) {
        if (registry == null) {
            throw RametException.unavailable("no running bundle can reach a registry; see \"ramet plugins\"");
        }
        return registry;
    }

    /** Fetches only the manifest. Empty if the registry says that it has none. */
    Optional<Artifact> find(String reference, Caller caller);

    /** Many registries refuse this. */
    void delete(String reference, Caller caller);
}
