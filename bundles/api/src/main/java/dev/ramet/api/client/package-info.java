/** The seam between the daemon's socket and the commands. */
@Export
@Version("1.1.0")
@NullMarked
package dev.ramet.api.client;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
