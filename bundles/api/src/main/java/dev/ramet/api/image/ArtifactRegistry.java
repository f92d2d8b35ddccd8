package dev.ramet.api.image;

import dev.ramet.api.Caller;
import java.nio.file.Path;
import org.osgi.annotation.versioning.ConsumerType;

/** Keeps single files in OCI registries, as artifacts, with the caller's logins. */
@ConsumerType
public interface ArtifactRegistry {
    /** The file may be moved within its folder, which the caller deletes afterwards. */
    void push(Path file, String artifactType, String reference, Caller caller);

    /** Fetches into an empty folder, and returns the file. Refuses anything of another type. */
    Path pull(String reference, String artifactType, Path scratch, Caller caller);
}
