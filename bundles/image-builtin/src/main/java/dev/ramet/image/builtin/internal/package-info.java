/** The image that Ramet makes from the host's own BusyBox. */
@NullMarked
package dev.ramet.image.builtin.internal;

import org.jspecify.annotations.NullMarked;
