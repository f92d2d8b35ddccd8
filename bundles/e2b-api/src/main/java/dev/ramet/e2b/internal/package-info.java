/** Tells E2B's requests from all others, and hands each to its part. */
@NullMarked
package dev.ramet.e2b.internal;

import org.jspecify.annotations.NullMarked;
