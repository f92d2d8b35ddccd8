/** What travels between the client of a sweep on Kubernetes and its pods. */
@NullMarked
package dev.ramet.simulation.internal.cluster;

import org.jspecify.annotations.NullMarked;
