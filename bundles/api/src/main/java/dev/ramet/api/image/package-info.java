/** Images, and the plug-ins that fetch them. */
@Export
@Version("1.1.0")
@NullMarked
package dev.ramet.api.image;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
