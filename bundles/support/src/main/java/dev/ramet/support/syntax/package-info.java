/** The one parser of each grammar that users write. The command line, Compose files and Docker's API all use these. */
@Export(attribute = {"within=ramet", "mandatory:=within"})
@Version("0.1.0")
@NullMarked
package dev.ramet.support.syntax;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
