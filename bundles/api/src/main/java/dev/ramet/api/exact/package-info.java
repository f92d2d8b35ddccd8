/** Machines that run a whole group, and do the same from the same snapshot and orders, to the instruction. */
@Export
@Version("1.0.0")
@NullMarked
package dev.ramet.api.exact;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
