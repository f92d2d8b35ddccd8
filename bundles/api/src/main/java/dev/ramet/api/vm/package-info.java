/** VMs and the commands that run in them. */
@Export
@Version("1.1.0")
@NullMarked
package dev.ramet.api.vm;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
