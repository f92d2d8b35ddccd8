/** Leases GPUs for VMs, and runs their driver's steps in guests. */
@NullMarked
package dev.ramet.core.internal.device;

import org.jspecify.annotations.NullMarked;
