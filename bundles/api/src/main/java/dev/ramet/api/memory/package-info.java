/** Where a clone's memory comes from. */
@Export
@Version("1.1.0")
@NullMarked
package dev.ramet.api.memory;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
