/** The web console and the metrics, on Jetty. */
@NullMarked
package dev.ramet.web.internal;

import org.jspecify.annotations.NullMarked;
