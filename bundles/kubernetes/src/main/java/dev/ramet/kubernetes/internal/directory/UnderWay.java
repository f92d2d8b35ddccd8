package dev.ramet.kubernetes.internal.directory;

import dev.ramet.support.Changes;
import dev.ramet.support.NameLocks;
import dev.ramet.support.Timeouts;
import java.time.Duration;

/** Counts the requests that a pod has not finished, so that it can end without breaking them. */
public final class UnderWay {
    /** For how long a pod that is to end is still sent requests by those who have not heard yet. */
    private static final Duration NOTICE = Timeouts.seconds(3);

    /** A stream may never end. */
    private static final Duration LONGEST_WAIT = Timeouts.seconds(15);

    private final Changes changes = new Changes(this);
    private int count;

    public synchronized NameLocks.Hold begin() {
        count++;
        return this::end;
    }

    public synchronized int count() {
        return count;
    }

    public synchronized void awaitQuiet() {
        changes.await(() -> false, NOTICE);
        changes.await(() -> count == 0, LONGEST_WAIT);
    }

    private synchronized void end() {
        count--;
        changes.announce();
    }
}
