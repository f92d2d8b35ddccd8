/** What every command is given and returns, and the options that several have in common. */
@NullMarked
package dev.ramet.commands.internal.verb;

import org.jspecify.annotations.NullMarked;
