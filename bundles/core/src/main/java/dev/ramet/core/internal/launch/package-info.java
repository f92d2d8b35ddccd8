/** Brings a VM up: by a boot, from a snapshot, or from a spare that was made ahead. */
@NullMarked
package dev.ramet.core.internal.launch;

import org.jspecify.annotations.NullMarked;
