/** What the built-in hypervisor bundles share. It is no part of the API for plug-ins. */
@Export(attribute = {"within=ramet", "mandatory:=within"})
@Version("0.1.0")
@NullMarked
package dev.ramet.vmm;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
