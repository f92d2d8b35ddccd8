/** Connections to a cluster's API server. */
@NullMarked
package dev.ramet.kubernetes.internal.client;

import org.jspecify.annotations.NullMarked;
