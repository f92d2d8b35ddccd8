/** Keeps stocks of what is made ahead, and refills them. */
@NullMarked
package dev.ramet.core.internal.spare;

import org.jspecify.annotations.NullMarked;
