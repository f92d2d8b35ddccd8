/** What this host can do. */
@Export
@Version("1.1.0")
@NullMarked
package dev.ramet.api.host;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
