/** Exact machines: their layout, their snapshots, and the host's side of their turns. */
@NullMarked
package dev.ramet.core.internal.exact;

import org.jspecify.annotations.NullMarked;
