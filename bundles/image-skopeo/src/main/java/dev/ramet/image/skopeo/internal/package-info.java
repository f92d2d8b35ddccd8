/** Image sources for registries, through skopeo, and for Podman's store. */
@NullMarked
package dev.ramet.image.skopeo.internal;

import org.jspecify.annotations.NullMarked;
