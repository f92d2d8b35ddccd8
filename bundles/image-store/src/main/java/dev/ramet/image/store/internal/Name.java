package dev.ramet.image.store.internal;

import dev.ramet.api.Architecture;

/**
 * A name of a stored image. One text can name an image of each architecture.
 *
 * @param source the plug-in that supplied it; empty if it was read from a path
 * @param stamp tells whether what the name stands for has changed: an archive's state, or the digest that a registry served;
 *     empty for other names
 */
record Name(String text, Architecture architecture, String id, String source, String stamp) {
    /** What no two stored names share. */
    String key() {
        return keyOf(text, architecture);
    }

    static String keyOf(String text, Architecture architecture) {
        return text + " " + architecture.word();
    }
}
