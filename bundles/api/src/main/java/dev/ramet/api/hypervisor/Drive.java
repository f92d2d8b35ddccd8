package dev.ramet.api.hypervisor;

import dev.ramet.api.storage.Disk;

/** A further drive of a VM. Its files may be symbolic links. */
public record Drive(Disk disk, boolean readOnly) {}
