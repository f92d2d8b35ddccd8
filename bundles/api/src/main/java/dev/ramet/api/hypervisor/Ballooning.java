package dev.ramet.api.hypervisor;

import org.osgi.annotation.versioning.ConsumerType;

/** The ability of a {@link Hypervisor} to give a VM the balloon that its {@link MemoryOptions} ask for, empty at first. */
@ConsumerType
public interface Ballooning {
    /** Sets how much the guest should give back, and does not wait for that. */
    void setBalloon(MachineSpec spec, long pid, int targetMib);

    /** How much it has given back. */
    int balloonMib(MachineSpec spec, long pid);
}
