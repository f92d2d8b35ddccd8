/** The network mode {@code bridged}. */
@NullMarked
package dev.ramet.network.bridged.internal;

import org.jspecify.annotations.NullMarked;
