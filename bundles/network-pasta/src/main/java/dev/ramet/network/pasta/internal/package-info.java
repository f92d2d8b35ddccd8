/** The {@code rootless} network mode. */
@NullMarked
package dev.ramet.network.pasta.internal;

import org.jspecify.annotations.NullMarked;
