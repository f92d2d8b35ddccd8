/** The storage {@code btrfs}. */
@NullMarked
package dev.ramet.storage.btrfs.internal;

import org.jspecify.annotations.NullMarked;
