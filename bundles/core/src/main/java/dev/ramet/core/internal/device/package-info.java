@NullMarked
package dev.ramet.core.internal.device;

import org.jspecify.annotations.NullMarked;
