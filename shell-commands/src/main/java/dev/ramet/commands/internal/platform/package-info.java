/** Commands on the host and the daemon. */
@NullMarked
package dev.ramet.commands.internal.platform;

import org.jspecify.annotations.NullMarked;
