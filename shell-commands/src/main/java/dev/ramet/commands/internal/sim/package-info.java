/** The commands for simulations. */
@NullMarked
package dev.ramet.commands.internal.sim;

import org.jspecify.annotations.NullMarked;
