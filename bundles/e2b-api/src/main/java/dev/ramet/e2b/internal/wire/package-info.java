/** E2B's JSON, and its errors. */
@NullMarked
package dev.ramet.e2b.internal.wire;

import org.jspecify.annotations.NullMarked;
