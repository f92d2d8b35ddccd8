/** The commands for the HTTP APIs' tokens. */
@NullMarked
package dev.ramet.commands.internal.token;

import org.jspecify.annotations.NullMarked;
