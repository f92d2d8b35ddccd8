package dev.ramet.api.hypervisor;

import dev.ramet.api.RametException;
import org.jspecify.annotations.Nullable;

/**
 * What a VM's memory has beyond its size.
 *
 * @param balloonMib how much the balloon takes from the guest, or null for no balloon. Ramet sets it after the start
 * @param freePageReporting whether the guest gives back what it frees, by its balloon
 */
public record MemoryOptions(boolean hugePages, @Nullable Integer balloonMib, boolean freePageReporting) {
    public static final MemoryOptions PLAIN = new MemoryOptions(false, null, false);

    public MemoryOptions {
        if (freePageReporting && balloonMib == null) {
            balloonMib = 0;
        }
        if (hugePages && balloonMib != null) {
            throw RametException.invalid(
                    "huge pages cannot be given back, so --hugepages goes with neither --balloon nor --free-page-reporting");
        }
    }

    public MemoryOptions withBalloon(int mebibytes) {
        return new MemoryOptions(hugePages, mebibytes, freePageReporting);
    }
}
