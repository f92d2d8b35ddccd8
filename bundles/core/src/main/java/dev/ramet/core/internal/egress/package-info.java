/** Decides on names and connections for VMs that have an egress policy or secrets, and keeps the secrets. */
@NullMarked
package dev.ramet.core.internal.egress;

import org.jspecify.annotations.NullMarked;
