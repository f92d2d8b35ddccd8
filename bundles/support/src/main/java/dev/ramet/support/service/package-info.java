/** Services that Ramet's bundles offer to its own commands. Not part of the plug-in API. */
@Export(attribute = {"within=ramet", "mandatory:=within"})
@Version("0.1.0")
@NullMarked
package dev.ramet.support.service;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
