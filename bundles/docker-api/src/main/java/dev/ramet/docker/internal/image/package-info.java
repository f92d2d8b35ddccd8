/** Images, among them the snapshots. */
@NullMarked
package dev.ramet.docker.internal.image;

import org.jspecify.annotations.NullMarked;
