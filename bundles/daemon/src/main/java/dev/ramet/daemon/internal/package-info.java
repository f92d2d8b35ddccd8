/** The daemon's edge: its folders, its settings and the socket that clients connect to. */
@NullMarked
package dev.ramet.daemon.internal;

import org.jspecify.annotations.NullMarked;
