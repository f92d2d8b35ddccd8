/** Seeded runs of a group under faults, and their plug-ins. */
@Export
@Version("1.1.0")
@NullMarked
package dev.ramet.api.sim;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
