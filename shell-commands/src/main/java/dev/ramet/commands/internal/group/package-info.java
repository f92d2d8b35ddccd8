/** The commands for groups. */
@NullMarked
package dev.ramet.commands.internal.group;

import org.jspecify.annotations.NullMarked;
