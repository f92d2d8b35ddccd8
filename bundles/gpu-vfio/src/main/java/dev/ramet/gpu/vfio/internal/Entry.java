package dev.ramet.gpu.vfio.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.support.StoredFormat;
import org.jspecify.annotations.Nullable;

/**
 * What is stored about one PCI function.
 *
 * @param boot the host's boot id when this was written
 * @param holder who took its group last; null for a scrub. It holds it only while the group is locked
 */
record Entry(
        Condition condition,
        String boot,
        @Nullable String holder,
        @Nullable String reason) {
    static final StoredFormat<Entry> FORMAT = StoredFormat.first("GPU's record", Entry.class);

    enum Condition {
        CLEAN,
        DIRTY,
        QUARANTINED
    }

    Entry {
        requireNonNull(condition);
        requireNonNull(boot);
    }
}
