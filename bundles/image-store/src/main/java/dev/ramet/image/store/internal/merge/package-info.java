/** Merges layers into one squashfs file without unpacking them. */
@NullMarked
package dev.ramet.image.store.internal.merge;

import org.jspecify.annotations.NullMarked;
