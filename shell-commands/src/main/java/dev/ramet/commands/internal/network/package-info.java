/** The commands for named networks. */
@NullMarked
package dev.ramet.commands.internal.network;

import org.jspecify.annotations.NullMarked;
