/** Snapshots, and the clones made from them. */
@Export
@Version("1.1.0")
@NullMarked
package dev.ramet.api.snapshot;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
