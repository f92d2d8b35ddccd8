package dev.ramet.core.internal.link;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ramet.api.Trace;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Reads how long the guest says that its steps took; {@code agent/phases.h} is its side. */
final class Phases {
    private static final int MAX_COUNT = 8;
    private static final int NAME_BYTES = 28;

    private Phases() {}

    static List<Trace.Phase> read(ByteBuffer payload) {
        List<Trace.Phase> phases = new ArrayList<>();
        while (phases.size() < MAX_COUNT && payload.remaining() >= Integer.BYTES + NAME_BYTES) {
            Duration took = Duration.ofNanos(1000 * Integer.toUnsignedLong(payload.getInt()));
            byte[] name = new byte[NAME_BYTES];
            payload.get(name);
            phases.add(new Trace.Phase(new String(name, US_ASCII).replaceAll("[^a-z ]", ""), took, List.of()));
        }
        return phases;
    }
}
