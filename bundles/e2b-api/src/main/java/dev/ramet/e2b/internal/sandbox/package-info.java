/** What a sandbox is, and its life cycle. Nothing here knows HTTP. */
@NullMarked
package dev.ramet.e2b.internal.sandbox;

import org.jspecify.annotations.NullMarked;
