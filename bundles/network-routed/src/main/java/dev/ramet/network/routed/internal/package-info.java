/** The network mode {@code routed}. */
@NullMarked
package dev.ramet.network.routed.internal;

import org.jspecify.annotations.NullMarked;
