/** The {@code pool} commands. */
@NullMarked
package dev.ramet.commands.internal.pool;

import org.jspecify.annotations.NullMarked;
