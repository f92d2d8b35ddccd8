/** The {@code file} memory mode. */
@NullMarked
package dev.ramet.memory.file.internal;

import org.jspecify.annotations.NullMarked;
