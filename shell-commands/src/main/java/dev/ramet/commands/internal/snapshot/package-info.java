/** Commands on snapshots and clones. */
@NullMarked
package dev.ramet.commands.internal.snapshot;

import org.jspecify.annotations.NullMarked;
