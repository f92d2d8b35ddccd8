/** The daemon's main class. */
@NullMarked
package dev.ramet.launcher;

import org.jspecify.annotations.NullMarked;
