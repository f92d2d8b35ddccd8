/** Reads Compose files. */
@Export(attribute = {"within=ramet", "mandatory:=within"})
@Version("1.0.0")
@NullMarked
package dev.ramet.compose;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
