/** Tokens, and what their bearers may see and do. */
@NullMarked
package dev.ramet.http.internal.tenant;

import org.jspecify.annotations.NullMarked;
