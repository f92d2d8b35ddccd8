package dev.ramet.support;

import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;

/** Lets one thread at a time hold a name. An interrupt cancels the wait for one. */
public final class NameLocks {
    private final Set<String> held = new HashSet<>();
    private final Changes changes = new Changes(this);

    /** Closing it lets go. */
    public interface Hold extends AutoCloseable {
        @Override
        void close();
    }

    /** Takes all the names at once, so that two threads cannot each wait for the other. */
    public synchronized Hold take(Collection<String> names) {
        changes.await(() -> Collections.disjoint(held, names));
        held.addAll(names);
        return () -> release(names);
    }

    private synchronized void release(Collection<String> names) {
        names.forEach(held::remove);
        changes.announce();
    }
}
