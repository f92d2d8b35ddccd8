/** The {@code overlay} storage. */
@NullMarked
package dev.ramet.storage.overlay.internal;

import org.jspecify.annotations.NullMarked;
