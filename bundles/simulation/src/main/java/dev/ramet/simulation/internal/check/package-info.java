/** The checks that Ramet brings along. */
@NullMarked
package dev.ramet.simulation.internal.check;

import org.jspecify.annotations.NullMarked;
