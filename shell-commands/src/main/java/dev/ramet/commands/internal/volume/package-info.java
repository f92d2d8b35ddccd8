/** The commands for named volumes, and for copying files. */
@NullMarked
package dev.ramet.commands.internal.volume;

import org.jspecify.annotations.NullMarked;
