/** What every part of Ramet shares: errors, progress, folders and the plug-in base type. */
@Export
@Version("1.1.0")
@NullMarked
package dev.ramet.api;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
