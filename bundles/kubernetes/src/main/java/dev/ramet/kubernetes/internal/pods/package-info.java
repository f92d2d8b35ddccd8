/** The pods that are clones, and the Jobs that are sweeps. */
@NullMarked
package dev.ramet.kubernetes.internal.pods;

import org.jspecify.annotations.NullMarked;
