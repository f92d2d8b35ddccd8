/** What VMs mount: shares, drives and named volumes. */
@NullMarked
package dev.ramet.core.internal.volume;

import org.jspecify.annotations.NullMarked;
