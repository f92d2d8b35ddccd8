/** The library's own housekeeping. */
@NullMarked
package dev.ramet.support.internal;

import org.jspecify.annotations.NullMarked;
