/**
 * The folders that snapshots capture. A {@code Capture} writes a {@code Tree}, which never changes; a clone's {@code View} is a
 * file system of that tree and a log of changes. No name in either is ever a path on the host.
 */
@NullMarked
package dev.ramet.volume.fuse.internal.view;

import org.jspecify.annotations.NullMarked;
