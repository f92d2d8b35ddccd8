/** Tar streams, read and written without loss. Names, link targets and attribute values are bytes rather than text, so
 * they are held in strings of one ISO-8859-1 character a byte. (Commons Compress decodes extended headers as UTF-8, which
 * damages file capabilities and names in other encodings.) Not part of the plug-in API. */
@Export(attribute = {"within=ramet", "mandatory:=within"})
@Version("0.1.0")
@NullMarked
package dev.ramet.oci.tar;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
