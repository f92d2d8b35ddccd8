package dev.ramet.api.service;

import java.util.Map;

/**
 * All that the store knows of an image's making.
 *
 * @param configuration its configuration document, which is JSON
 * @param digests by name, the digest of what a registry served under that name
 */
public record ImageDetails(String configuration, Map<String, String> digests) {
    public ImageDetails {
        digests = Map.copyOf(digests);
    }
}
