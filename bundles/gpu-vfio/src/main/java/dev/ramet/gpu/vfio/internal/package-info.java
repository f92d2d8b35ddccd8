@NullMarked
package dev.ramet.gpu.vfio.internal;

import org.jspecify.annotations.NullMarked;
