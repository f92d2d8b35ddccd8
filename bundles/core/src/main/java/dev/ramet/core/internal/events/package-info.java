/** The home's record of what happened. */
@NullMarked
package dev.ramet.core.internal.events;

import org.jspecify.annotations.NullMarked;
