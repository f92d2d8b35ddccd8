package dev.ramet.image.store.internal;

import dev.ramet.api.RametException;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;

/** Lets one operation at a time make or remove an image. Those that waited then find it made. */
final class ImageLocks {
    private final Set<String> held = new HashSet<>();

    interface Hold extends AutoCloseable {
        @Override
        void close();
    }

    /** Takes all the ids at once, so that two operations cannot each wait for the other. */
    synchronized Hold take(Collection<String> ids) {
        try {
            while (!Collections.disjoint(held, ids)) {
                wait();
            }
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
        held.addAll(ids);
        return () -> release(ids);
    }

    private synchronized void release(Collection<String> ids) {
        ids.forEach(held::remove);
        notifyAll();
    }
}
