package dev.ramet.api.hypervisor;

import java.nio.file.Path;
import java.util.List;

/**
 * A device of the host that one VM holds.
 *
 * @param address the host's, as in {@code 0000:01:00.0}
 * @param model its vendor and device ids, as in {@code 10de:1eb8}
 * @param grants what a VMM must see to use it; Ramet adds them
 * @param lock a file on which Ramet holds a shared flock(2) for as long as the VMM lives
 */
public record PciDevice(String address, String model, List<Grant> grants, Path lock) {
    public PciDevice {
        grants = List.copyOf(grants);
    }
}
