package dev.ramet.core.internal.launch;

import dev.ramet.api.RametException;
import dev.ramet.core.internal.confinement.CgroupMemory;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.support.Descriptors;
import dev.ramet.support.ProcFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Guests take memory only as they use it, so more may be promised than there is. New ones are refused before it runs out. */
@Component(service = MemoryReserve.class)
public final class MemoryReserve {
    /** For one start, and for what the VMs that run may need meanwhile. */
    private static final int DESCRIPTORS = 32;

    private static final Path MEMINFO = Path.of("/proc/meminfo");

    private final Backends backends;
    private final SpareStock stock;

    @Activate
    public MemoryReserve(@Reference Backends backends, @Reference SpareStock stock) {
        this.backends = backends;
        this.stock = stock;
    }

    public boolean isKept() {
        return shortage().isEmpty();
    }

    /** What was made unasked gives way to a request. */
    void makeRoom() {
        if (!isKept()) {
            stock.spares().dropAutomatic();
        }
    }

    void require() {
        Descriptors.require(DESCRIPTORS);
        shortage().ifPresent(cause -> {
            throw RametException.exhausted(
                    cause + "\nFix: remove some VMs or pools, or lower reserve_mib under [vm] in config.toml");
        });
    }

    private Optional<String> shortage() {
        int reserve = backends.settings().reserve_mib();
        try {
            long available = ProcFiles.number(MEMINFO, "MemAvailable:") >> 10;
            if (available < reserve) {
                return Optional.of(describe("the host", available, reserve));
            }
            for (CgroupMemory limited : CgroupMemory.ofDaemon()) {
                // The whole reserve would leave no room for a VM in a small container.
                long part = Math.min(reserve, limited.limitMib() / 4);
                if (limited.availableMib() < part) {
                    return Optional.of(describe("the cgroup " + limited.cgroup(), limited.availableMib(), part));
                }
            }
            return Optional.empty();
        } catch (IOException e) {
            throw RametException.cannot("read how much memory is available", e);
        }
    }

    private static String describe(String place, long availableMib, long reserveMib) {
        return "%s has %d MiB of memory available, which is under the reserve of %d MiB"
                .formatted(place, availableMib, reserveMib);
    }
}
