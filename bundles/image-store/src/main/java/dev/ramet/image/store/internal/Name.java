package dev.ramet.image.store.internal;

/**
 * A name of a stored image.
 *
 * @param source the plug-in that supplied it; empty if it was read from a path
 * @param stamp tells whether what the name stands for has changed: an archive's state, or the digest that a registry served;
 *     empty for other names
 */
record Name(String text, String id, String source, String stamp) {}
