package dev.ramet.support.service;

import java.nio.file.Path;
import org.osgi.annotation.versioning.ProviderType;

/** Registered while Docker's API is served. */
@ProviderType
public interface DockerSocket {
    /** Short enough for a socket's address. */
    Path path();
}
