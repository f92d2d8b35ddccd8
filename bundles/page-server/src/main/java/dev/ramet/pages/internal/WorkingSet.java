package dev.ramet.pages.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.memory.SnapshotMemory;
import dev.ramet.support.StoredFormat;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** The pages that a snapshot's clones have needed soon after their start. It is only a hint, so a bad file is dropped. */
final class WorkingSet {
    private static final Logger LOG = System.getLogger(WorkingSet.class.getName());
    private static final StoredFormat<Stored> FORMAT = StoredFormat.first("working set", Stored.class);

    /** The bitmap is in Base64: page N is bit N % 8 of byte N / 8. */
    record Stored(String snapshot, String pages) {
        Stored {
            requireNonNull(snapshot);
            requireNonNull(pages);
        }
    }

    private final String snapshotId;
    private final Path file;
    private final AtomicLongArray words;
    private volatile boolean changed;
    private volatile boolean tooNew;

    WorkingSet(SnapshotMemory memory, int pageCount) {
        snapshotId = memory.id();
        file = memory.notes().resolve("working-set.json");
        words = new AtomicLongArray(
                Arrays.copyOf(read().get(0, pageCount).toLongArray(), Math.ceilDiv(pageCount, Long.SIZE)));
    }

    void add(int page) {
        words.accumulateAndGet(page / Long.SIZE, 1L << page, (word, bit) -> word | bit);
        changed = true;
    }

    BitSet pages() {
        return BitSet.valueOf(
                IntStream.range(0, words.length()).mapToLong(words::get).toArray());
    }

    synchronized void save() {
        if (changed && !tooNew) {
            changed = false;
            try {
                FORMAT.writeVolatile(
                        file, new Stored(snapshotId, Base64.getEncoder().encodeToString(pages().toByteArray())));
            } catch (RametException e) {
                LOG.log(Level.DEBUG, "the snapshot has gone, or the disk is full", e);
            }
        }
    }

    private BitSet read() {
        try {
            return Optional.of(file)
                    .filter(Files::exists)
                    .map(FORMAT::read)
                    .filter(stored -> stored.snapshot().equals(snapshotId))
                    .map(stored -> BitSet.valueOf(Base64.getDecoder().decode(stored.pages())))
                    .orElseGet(BitSet::new);
        } catch (RametException | IllegalArgumentException e) {
            tooNew = e instanceof StoredFormat.TooNew;
            LOG.log(Level.WARNING, "not replaying " + file + ": " + e.getMessage());
            return new BitSet();
        }
    }
}
