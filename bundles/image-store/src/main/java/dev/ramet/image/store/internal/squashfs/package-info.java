/**
 * Writes squashfs 4.0 with nothing compressed and no fragments, so that an emulated guest neither decompresses nor reads one file
 * to get at another. The usual tools take time with the square of the number of files in a folder, or of one size.
 */
@NullMarked
package dev.ramet.image.store.internal.squashfs;

import org.jspecify.annotations.NullMarked;
