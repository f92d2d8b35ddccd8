/** VMs: their records, their lives, and their adoption by a new daemon. */
@NullMarked
package dev.ramet.core.internal.vm;

import org.jspecify.annotations.NullMarked;
