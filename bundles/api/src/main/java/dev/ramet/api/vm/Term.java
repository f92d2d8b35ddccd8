package dev.ramet.api.vm;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * When a VM or a group is removed unasked: at a time, or once a process has ended, whichever comes first.
 *
 * @param ownerPid zero for no process
 * @param ownerStart when that process started, in ticks since the host's boot, since a pid is used again
 */
public record Term(@Nullable Instant expires, long ownerPid, long ownerStart) {
    public static final Term UNLIMITED = new Term(null, 0, 0);

    public boolean isLimited() {
        return expires != null || ownerPid != 0;
    }

    /** This one, with the other's time or owner where it has none. */
    public Term or(Term other) {
        Term owned = ownerPid != 0 ? this : other;
        return new Term(expires != null ? expires : other.expires, owned.ownerPid, owned.ownerStart);
    }
}
