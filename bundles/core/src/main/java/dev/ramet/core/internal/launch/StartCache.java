package dev.ramet.core.internal.launch;

import java.util.Optional;

/** Snapshots that spare a new VM its boot. A key stands for everything that shaped the guest in one. */
public interface StartCache {
    /** One that is whole. */
    interface Entry {
        String name();

        Recipe.Source source();

        /** It could not be restored. */
        void discard();
    }

    /** The right to build one entry. */
    interface Claim extends AutoCloseable {
        /** A failure is only logged, since the VM is none the worse for it. */
        void store(Suspension source);

        @Override
        void close();
    }

    Optional<Entry> find(String key);

    /** Empty if another VM is building it, or it has proved too large for the cache. */
    Optional<Claim> claim(String key);

    /** Returns once no VM is building it. */
    void awaitBuilder(String key);
}
