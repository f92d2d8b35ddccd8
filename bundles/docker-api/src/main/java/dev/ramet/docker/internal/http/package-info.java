/** HTTP as Docker speaks it: versioned routes, JSON, streams and hijacked connections. */
@NullMarked
package dev.ramet.docker.internal.http;

import org.jspecify.annotations.NullMarked;
