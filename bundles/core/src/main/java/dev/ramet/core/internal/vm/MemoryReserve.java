package dev.ramet.core.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.support.Descriptors;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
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
        try (BufferedReader lines = Files.newBufferedReader(MEMINFO)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.startsWith("MemAvailable:")) {
                    return Long.parseLong(line.substring(line.indexOf(':') + 1, line.lastIndexOf(' '))
                                    .strip())
                            >> 10;
                }
            }
            throw new IOException(MEMINFO + " does not say");
        } catch (IOException e) {
            throw RametException.cannot("read how much memory is available", e);
        }
    }
}
