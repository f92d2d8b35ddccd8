/** What a run leaves on disk. */
@NullMarked
package dev.ramet.simulation.internal.report;

import org.jspecify.annotations.NullMarked;
