/** The {@code qemu} hypervisor. */
@NullMarked
package dev.ramet.hypervisor.qemu.internal;

import org.jspecify.annotations.NullMarked;
