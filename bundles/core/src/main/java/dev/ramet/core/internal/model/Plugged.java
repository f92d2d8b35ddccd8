package dev.ramet.core.internal.model;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.hypervisor.PciDevice;
import java.util.List;

/** The devices of a VM's latest start, and how far a snapshot has taken them away. */
public record Plugged(List<PciDevice> devices, Phase phase) {
    public static final Plugged NOTHING = new Plugged(List.of(), Phase.AT_WORK);

    /** Each is written before it begins, so that the next daemon knows what to undo. */
    public enum Phase {
        AT_WORK,
        PARKED,
        DETACHED
    }

    public Plugged {
        devices = List.copyOf(devices);
        requireNonNull(phase);
    }

    public List<String> addresses() {
        return devices.stream().map(PciDevice::address).toList();
    }
}
