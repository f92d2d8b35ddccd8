/** Reads guests' HTTP on Jetty, for the egress policy and for secrets. */
@NullMarked
package dev.ramet.egress.proxy.internal;

import org.jspecify.annotations.NullMarked;
