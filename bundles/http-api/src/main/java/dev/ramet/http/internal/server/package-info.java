/** The listening sockets, and Jetty behind them. */
@NullMarked
package dev.ramet.http.internal.server;

import org.jspecify.annotations.NullMarked;
