/** The commands that the pods of a service of sandboxes run. */
@NullMarked
package dev.ramet.commands.internal.cluster;

import org.jspecify.annotations.NullMarked;
