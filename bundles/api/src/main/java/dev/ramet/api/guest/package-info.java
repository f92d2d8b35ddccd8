/** The kernel and initramfs that a VM boots. */
@Export
@Version("1.1.0")
@NullMarked
package dev.ramet.api.guest;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
