/** Snapshots on disk, and clones of them. */
@NullMarked
package dev.ramet.core.internal.snapshot;

import org.jspecify.annotations.NullMarked;
