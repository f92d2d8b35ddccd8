package dev.ramet.api.hypervisor;

import dev.ramet.api.RametException;

/**
 * Empty places for {@link PciDevice}s. A snapshot records them, so a clone has its source's.
 *
 * @param windowMib the address space that each keeps for its device's memory; a power of two
 */
public record PciSlots(int count, int windowMib) {
    public static final int MAX = 16;
    public static final PciSlots NONE = new PciSlots(0, 0);

    public PciSlots {
        if (count < 0 || count > MAX || (count > 0 && (windowMib < 1 || Integer.bitCount(windowMib) != 1))) {
            throw RametException.invalid(
                    "a VM has at most " + MAX + " slots for GPUs, each with a power of two of MiB");
        }
    }
}
