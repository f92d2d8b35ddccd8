/** How a VM reaches the network. */
@Export
@Version("1.1.0")
@NullMarked
package dev.ramet.api.network;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
