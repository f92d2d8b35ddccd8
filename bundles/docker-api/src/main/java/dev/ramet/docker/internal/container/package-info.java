/** Containers, each of which is a VM. */
@NullMarked
package dev.ramet.docker.internal.container;

import org.jspecify.annotations.NullMarked;
