package dev.ramet.api.hypervisor;

import org.osgi.annotation.versioning.ConsumerType;

/** The ability of a {@link Hypervisor} to give a running guest devices of the host, in its {@link MachineSpec#slots}. */
@ConsumerType
public interface HotPlugging {
    /** Does nothing if the slot is filled. Slots are counted from 0. */
    void attach(MachineSpec spec, long pid, int slot, PciDevice device);

    /** Asks the guest to let go, and returns once the VMM has too. Does nothing if the slot is empty. */
    void detach(MachineSpec spec, long pid, int slot);
}
