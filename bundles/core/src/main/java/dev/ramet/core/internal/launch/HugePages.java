package dev.ramet.core.internal.launch;

import dev.ramet.api.RametException;
import dev.ramet.linux.ProcessMaps;
import dev.ramet.support.Mutex;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;

/** Sees to it that a VM gets all of its 2 MiB pages, or is refused. */
public final class HugePages {
    private static final Path POOL = Path.of("/sys/kernel/mm/hugepages/hugepages-2048kB");

    /** Between the count and the taking, no other start of this daemon may count. */
    private final Mutex turns = new Mutex();

    /** Waits until the last VM that was started has taken its pages. */
    private volatile Runnable lastStart = () -> {};

    public static void require(long mebibytes) {
        long needed = mebibytes / 2;
        long total = count("nr_hugepages");
        long free = count("free_hugepages")
                - count("resv_hugepages")
                + Math.max(0, count("nr_overcommit_hugepages") - count("surplus_hugepages"));
        if (needed > free) {
            throw RametException.exhausted(
                    "%d huge pages of 2 MiB are missing: %d are needed, and %d are free\nFix: echo %d | sudo tee %s/nr_hugepages"
                            .formatted(needed - free, needed, free, total + needed - free, POOL));
        }
    }

    <T> T start(int memoryMib, Supplier<T> launch) {
        return turns.get(() -> {
            lastStart.run();
            lastStart = () -> {};
            require(memoryMib);
            return launch.get();
        });
    }

    /** A clone that is served on demand goes on taking pages after its start, and not every VMM reserves them. */
    void expect(Runnable awaitAll) {
        lastStart = awaitAll;
    }

    static void takeFor(RunningVm vm) {
        try {
            if (vm.record().resolved().machine().memory().hugePages()) {
                ProcessMaps.populateHugePages(vm.keeper().vmmPid());
            }
        } catch (IOException e) {
            throw RametException.cannot("take the VM's huge pages", e);
        }
    }

    private static long count(String name) {
        try {
            return Long.parseLong(Files.readString(POOL.resolve(name)).strip());
        } catch (IOException e) {
            throw new RametException(
                    RametException.Kind.UNAVAILABLE,
                    "this host's kernel has no huge pages of 2 MiB; leave out --hugepages",
                    e);
        }
    }
}
