/** Plug-ins, settings, and the proof of what this host can run. */
@NullMarked
package dev.ramet.core.internal.host;

import org.jspecify.annotations.NullMarked;
