/** The {@code none} network mode. */
@NullMarked
package dev.ramet.network.none.internal;

import org.jspecify.annotations.NullMarked;
