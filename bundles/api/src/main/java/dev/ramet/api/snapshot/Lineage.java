package dev.ramet.api.snapshot;

import org.jspecify.annotations.Nullable;

/**
 * A snapshot's place in its family. A name can be given to a later snapshot, and an id cannot.
 *
 * @param source the name that its VM had; null for one that was imported, or taken by Ramet 0.1.0
 * @param parentId of the snapshot that its VM was a clone of; null if there is none, or it is not known
 */
public record Lineage(
        String id, @Nullable String source, @Nullable String parentId) {}
