/** Plans and runs seeds. */
@NullMarked
package dev.ramet.simulation.internal;

import org.jspecify.annotations.NullMarked;
