/** The hypervisor {@code firecracker}. */
@NullMarked
package dev.ramet.hypervisor.firecracker.internal;

import org.jspecify.annotations.NullMarked;
