/**
 * What front ends call, beside the packages {@code snapshot}, {@code group} and {@code client}. Ramet implements these
 * services, and no plug-in needs them.
 */
@Export
@Version("1.0.0")
@NullMarked
package dev.ramet.api.service;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
