package dev.ramet.core.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.support.Descriptors;
import dev.ramet.support.ProcFiles;
import java.io.IOException;
import java.nio.file.Path;

/** Guests take memory only as they use it, so more may be promised than there is. New ones are refused before it runs out. */
record MemoryReserve(Backends backends, Runnable dropAutomaticSpares) {
    /** For one start, and for what the VMs that run may need meanwhile. */
    private static final int DESCRIPTORS = 32;

    private static final Path MEMINFO = Path.of("/proc/meminfo");

    boolean isKept() {
        return availableMib() >= backends.settings().reserve_mib();
    }

    /** What was made unasked gives way to a request. */
    void makeRoom() {
        if (!isKept()) {
            dropAutomaticSpares.run();
        }
    }

    void require() {
        Descriptors.require(DESCRIPTORS);
        long available = availableMib();
        int reserve = backends.settings().reserve_mib();
        if (available < reserve) {
            throw new RametException(
                    "the host has %d MiB of memory available, which is under the reserve of %d MiB\nFix: remove some VMs or pools, or lower reserve_mib under [vm] in config.toml"
                            .formatted(available, reserve));
        }
    }

    private static long availableMib() {
        try {
            return ProcFiles.number(MEMINFO, "MemAvailable:") >> 10;
        } catch (IOException e) {
            throw RametException.cannot("read how much memory is available", e);
        }
    }
}
