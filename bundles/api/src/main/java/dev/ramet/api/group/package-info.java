/** VMs that start, and are snapshotted and cloned, as one. */
@Export
@Version("1.1.0")
@NullMarked
package dev.ramet.api.group;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
