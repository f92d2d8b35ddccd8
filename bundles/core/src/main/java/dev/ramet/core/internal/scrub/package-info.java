/** Zeroes what a guest has deleted or freed, in copies of its disks and its memory. */
@NullMarked
package dev.ramet.core.internal.scrub;

import org.jspecify.annotations.NullMarked;
