package dev.ramet.pages.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.memory.PageServerInfo;
import dev.ramet.api.memory.ServeOptions;
import dev.ramet.api.memory.SnapshotMemory;
import dev.ramet.linux.PageCache;
import dev.ramet.linux.SealedCopy;
import dev.ramet.linux.SparseFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** What the clones of one snapshot share: which pages hold data, the working set, the options and the counters. */
final class ServedSnapshot {
    /** Never changed. */
    final BitSet data;

    final long bytes;
    final WorkingSet workingSet;
    final AtomicInteger clones = new AtomicInteger();
    final AtomicLong filledBytes = new AtomicLong();

    // Guarded by the server.
    int users;
    long finishedUses;

    private final String name;
    private final AtomicLong faults = new AtomicLong();
    private final AtomicLong faultNanos = new AtomicLong();
    private final AtomicLong slowestNanos = new AtomicLong();
    private final AtomicReference<@Nullable Long> keeper = new AtomicReference<>();
    private volatile ServeOptions options = ServeOptions.DEFAULTS;
    private volatile Mode mode = Mode.LAZY;
    private @Nullable SealedCopy copy;

    ServedSnapshot(SnapshotMemory memory) {
        name = memory.name();
        try {
            bytes = Files.size(memory.file());
            data = SparseFiles.dataPages(memory.file());
        } catch (IOException e) {
            throw RametException.cannot("read the memory of " + name, e);
        }
        workingSet = new WorkingSet(memory, Math.toIntExact(bytes / SparseFiles.PAGE_BYTES));
    }

    ServeOptions options() {
        return options;
    }

    void keep(ServeOptions wanted, long pid) {
        Long other = keeper.compareAndExchange(null, pid);
        if (other != null) {
            throw RametException.conflict("the snapshot " + name + " is already served, by process " + other);
        }
        options = wanted;
        mode = wanted.shared() ? Mode.SHARED : Mode.LAZY;
    }

    void letGo() {
        options = ServeOptions.DEFAULTS;
        keeper.set(null);
    }

    void warmUp(SnapshotMemory memory) {
        if (options.shared()) {
            sharedCopy(memory);
        } else if (options.prefetch()) {
            readAhead(memory, workingSet.pages());
        }
    }

    /** Asks the disk for all of these pages at once, so that copying them does not wait for one after the other. */
    void readAhead(SnapshotMemory memory, BitSet pages) {
        BitSet stored = (BitSet) pages.clone();
        stored.and(data);
        try {
            PageCache.load(memory.file(), stored);
        } catch (IOException e) {
            // The snapshot has been removed, or its clone has ended.
        }
    }

    synchronized Path sharedCopy(SnapshotMemory memory) {
        try {
            if (copy == null) {
                copy = new SealedCopy(memory.file());
            }
            return copy.path();
        } catch (IOException e) {
            throw RametException.cannot("make the shared copy of " + name, e);
        }
    }

    void joined(Mode joining) {
        clones.incrementAndGet();
        if (keeper.get() == null) {
            mode = joining;
        }
    }

    void countFault(long nanos) {
        faults.incrementAndGet();
        faultNanos.addAndGet(nanos);
        slowestNanos.accumulateAndGet(nanos, Math::max);
    }

    PageServerInfo info() {
        long count = faults.get();
        return new PageServerInfo(
                name,
                keeper.get(),
                mode.word(),
                clones.get(),
                count,
                filledBytes.get(),
                (long) workingSet.pages().cardinality() * SparseFiles.PAGE_BYTES,
                microseconds(faultNanos.get() / Math.max(1, count)),
                microseconds(slowestNanos.get()));
    }

    synchronized void close() {
        if (copy != null) {
            copy.close();
            copy = null;
        }
    }

    private static double microseconds(long nanos) {
        return Math.round(nanos / 100.0) / 10.0;
    }
}
