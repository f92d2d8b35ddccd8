/** The hypervisor {@code cloud-hypervisor}. */
@NullMarked
package dev.ramet.hypervisor.cloudhypervisor.internal;

import org.jspecify.annotations.NullMarked;
