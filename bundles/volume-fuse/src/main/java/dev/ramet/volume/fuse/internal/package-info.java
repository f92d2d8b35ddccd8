/** A FUSE server for hostile guests. Each share has one thread, to which its tables belong. */
@NullMarked
package dev.ramet.volume.fuse.internal;

import org.jspecify.annotations.NullMarked;
