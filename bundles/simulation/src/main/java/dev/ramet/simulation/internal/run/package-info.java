/** One seed: its system, drivers, faults, fake world and checks. */
@NullMarked
package dev.ramet.simulation.internal.run;

import org.jspecify.annotations.NullMarked;
