/** Measures Ramet beside baselines from the same run. {@code ramet bench} loads this bundle, and nothing else needs it. */
@NullMarked
package dev.ramet.benchmark.internal;

import org.jspecify.annotations.NullMarked;
