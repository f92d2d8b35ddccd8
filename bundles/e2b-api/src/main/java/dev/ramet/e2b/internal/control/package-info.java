/** The control plane: the requests that carry an API key. */
@NullMarked
package dev.ramet.e2b.internal.control;

import org.jspecify.annotations.NullMarked;
