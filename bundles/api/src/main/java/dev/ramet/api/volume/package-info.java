/** Folders, disks and named volumes that a VM mounts. */
@Export
@Version("1.1.0")
@NullMarked
package dev.ramet.api.volume;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
