/** One JUnit suite for each kind of plug-in. A test extends the suite of its kind, and registers a {@link dev.ramet.conformance.Platform}. */
@Export
@Version("1.1.0")
@NullMarked
package dev.ramet.conformance;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
