package dev.ramet.api.service;

import org.jspecify.annotations.Nullable;

/**
 * A registered plug-in; or, of the kind {@code bundle}, a jar in the plug-in folder that is not at work.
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
