/** The network mode {@code user}. */
@NullMarked
package dev.ramet.network.user.internal;

import org.jspecify.annotations.NullMarked;
