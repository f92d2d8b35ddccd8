/** The socket, and the routes that are about the daemon as a whole. */
@NullMarked
package dev.ramet.docker.internal;

import org.jspecify.annotations.NullMarked;
