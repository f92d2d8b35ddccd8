/** Host processes that Ramet starts for a backend, and keeps running while the daemon is away. */
@Export
@Version("1.1.0")
@NullMarked
package dev.ramet.api.process;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
