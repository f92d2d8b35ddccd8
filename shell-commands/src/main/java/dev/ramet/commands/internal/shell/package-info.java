/** The Gogo shell. */
@NullMarked
package dev.ramet.commands.internal.shell;

import org.jspecify.annotations.NullMarked;
