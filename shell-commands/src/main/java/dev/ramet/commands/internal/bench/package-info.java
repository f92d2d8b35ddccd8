/** The benchmark. */
@NullMarked
package dev.ramet.commands.internal.bench;

import org.jspecify.annotations.NullMarked;
