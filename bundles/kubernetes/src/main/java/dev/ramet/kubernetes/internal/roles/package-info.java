/** Starts a node or a gateway. */
@NullMarked
package dev.ramet.kubernetes.internal.roles;

import org.jspecify.annotations.NullMarked;
