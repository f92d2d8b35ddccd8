package dev.ramet.api;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * The base of every backend. A bundle registers one of its subtypes as a service; Ramet picks among them by name, and
 * by {@code service.ranking} when the user names none. Implementations are called from many threads.
 */
@ConsumerType
public interface Plugin {
    /** The name that users choose it by. */
    String name();

    /** Whether it can work on this host. Called on every use, so it must be quick. */
    Availability availability();
}
