package dev.ramet.authority.internal;

import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.function.Supplier;

/** A cache of the values that were used last. */
final class Recent<K, V> {
    private final SequencedMap<K, V> values = new LinkedHashMap<>();
    private final int limit;

    Recent(int limit) {
        this.limit = limit;
    }

    /** A value is made outside the lock, so that a guest that asks for ever new names holds up no other. */
    V get(K key, Supplier<V> maker) {
        V known;
        synchronized (this) {
            known = values.get(key);
        }
        V made = known == null ? maker.get() : known;
        synchronized (this) {
            V value = values.getOrDefault(key, made);
            values.putLast(key, value);
            if (values.size() > limit) {
                values.pollFirstEntry();
            }
            return value;
        }
    }
}
