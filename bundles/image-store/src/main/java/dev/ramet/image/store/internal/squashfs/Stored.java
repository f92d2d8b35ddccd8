package dev.ramet.image.store.internal.squashfs;

import dev.ramet.oci.tar.FileType;

/**
 * An inode that has been written.
 *
 * @param position in the inode table
 */
public record Stored(long position, int number, FileType type) {}
