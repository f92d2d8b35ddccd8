/** A client of Ramet's daemon: it prepares a system once, and hands out fresh clones of it. */
@NullMarked
package dev.ramet.sdk;

import org.jspecify.annotations.NullMarked;
