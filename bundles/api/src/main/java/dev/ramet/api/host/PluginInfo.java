package dev.ramet.api.host;

import org.jspecify.annotations.Nullable;

/**
 * A registered plug-in.
 *
 * @param reason why it is not available
 */
public record PluginInfo(
        String kind,
        String name,
        String bundle,
        String version,
        boolean available,
        @Nullable String reason) {}
