package dev.ramet.support.service;

import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.process.Program;
import org.osgi.annotation.versioning.ConsumerType;

/** The ability of a {@link Hypervisor} to boot, with nothing of Ramet's around it, what volumes are measured against. */
@ConsumerType
public interface BareSharing {
    /** In the folder: where virtiofsd listens. The guest knows the file system by this name too. */
    String VIRTIO_FS = "virtiofs";

    /** In the folder: where the VMM listens for a second stream like its link, which is the guest's second serial port. */
    String RAW_LINK = "raw.sock";

    Program bootBare(MachineSpec spec, Guest guest);
}
