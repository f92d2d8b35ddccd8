/** GPUs and other devices of the host that are passed through to guests. */
@Export
@Version("1.1.0")
@NullMarked
package dev.ramet.api.device;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
