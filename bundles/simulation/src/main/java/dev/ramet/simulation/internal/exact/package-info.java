/** Runs plans in an exact machine, on its virtual time. */
@NullMarked
package dev.ramet.simulation.internal.exact;

import org.jspecify.annotations.NullMarked;
