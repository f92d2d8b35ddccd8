/** A workload's output on disk. */
@NullMarked
package dev.ramet.core.internal.log;

import org.jspecify.annotations.NullMarked;
