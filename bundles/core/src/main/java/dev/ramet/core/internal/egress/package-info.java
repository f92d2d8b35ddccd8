/** Decides on host names for VMs under an egress policy, and reports what is refused. */
@NullMarked
package dev.ramet.core.internal.egress;

import org.jspecify.annotations.NullMarked;
