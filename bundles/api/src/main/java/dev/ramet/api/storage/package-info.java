/** The writable disk of each VM. */
@Export
@Version("1.1.0")
@NullMarked
package dev.ramet.api.storage;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
