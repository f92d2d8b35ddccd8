/** Commands on images. */
@NullMarked
package dev.ramet.commands.internal.image;

import org.jspecify.annotations.NullMarked;
