/** The x-ramet-sim section of a Compose file, and the plan that a seed makes of it. */
@NullMarked
package dev.ramet.simulation.internal.file;

import org.jspecify.annotations.NullMarked;
