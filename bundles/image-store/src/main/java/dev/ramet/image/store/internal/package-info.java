/** The image store: names, stored images, and the way from a reference to one of them. */
@NullMarked
package dev.ramet.image.store.internal;

import org.jspecify.annotations.NullMarked;
