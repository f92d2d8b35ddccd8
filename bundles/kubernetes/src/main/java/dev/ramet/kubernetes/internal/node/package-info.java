/** A daemon as one of the nodes that run a service's sandboxes. */
@NullMarked
package dev.ramet.kubernetes.internal.node;

import org.jspecify.annotations.NullMarked;
