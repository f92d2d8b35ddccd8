/** The commands for secrets. */
@NullMarked
package dev.ramet.commands.internal.secret;

import org.jspecify.annotations.NullMarked;
