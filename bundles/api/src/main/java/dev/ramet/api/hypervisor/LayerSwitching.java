package dev.ramet.api.hypervisor;

import org.osgi.annotation.versioning.ConsumerType;

/** The ability of a {@link Hypervisor} to put a new layer on the disk of a paused VM. */
@ConsumerType
public interface LayerSwitching {
    /** Sends writes to the top layer of the spec's disk from now on. Does nothing if they already go there. */
    void switchToTopLayer(MachineSpec spec);
}
