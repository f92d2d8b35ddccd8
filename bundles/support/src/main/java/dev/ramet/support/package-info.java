/** Helpers that several bundles share. Not part of the plug-in API. */
@Export(attribute = {"within=ramet", "mandatory:=within"})
@Version("0.1.0")
@NullMarked
package dev.ramet.support;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
