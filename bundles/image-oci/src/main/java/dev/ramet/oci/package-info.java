/** The formats that images come in, shared by the store and the built-in sources. Bad content is an {@code IOException}
 * whose message completes "cannot read IMAGE: ". Not part of the plug-in API. */
@Export(attribute = {"within=ramet", "mandatory:=within"})
@Version("0.1.0")
@NullMarked
package dev.ramet.oci;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
