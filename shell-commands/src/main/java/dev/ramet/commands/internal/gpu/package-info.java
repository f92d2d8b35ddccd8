@NullMarked
package dev.ramet.commands.internal.gpu;

import org.jspecify.annotations.NullMarked;
