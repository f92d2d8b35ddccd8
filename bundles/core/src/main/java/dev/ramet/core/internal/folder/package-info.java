/** What a VM's or a snapshot's folder holds beside its record, and what it has taken on the host. */
@NullMarked
package dev.ramet.core.internal.folder;

import org.jspecify.annotations.NullMarked;
