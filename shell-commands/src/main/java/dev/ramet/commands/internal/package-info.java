/** Parses command lines and renders their results, for the client and for Gogo alike. */
@NullMarked
package dev.ramet.commands.internal;

import org.jspecify.annotations.NullMarked;
