/** The page server, and its memory modes {@code lazy}, {@code eager} and {@code shared}. */
@NullMarked
package dev.ramet.pages.internal;

import org.jspecify.annotations.NullMarked;
