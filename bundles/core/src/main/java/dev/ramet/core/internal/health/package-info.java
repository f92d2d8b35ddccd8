/** Health checks. */
@NullMarked
package dev.ramet.core.internal.health;

import org.jspecify.annotations.NullMarked;
