package dev.ramet.simulation.internal.file;

import dev.ramet.support.Digests;
import dev.ramet.support.RawText;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;

/** One stream of a seed's choices. Each has a name, so that adding a driver changes no fault. */
public final class Dice {
    /** Its algorithm is specified, and so the same on every JDK. */
    private final Random random;

    Dice(long seed, String stream) {
        random = new Random(ByteBuffer.wrap(Digests.sha256().digest(RawText.encode(seed + " " + stream)))
                .getLong());
    }

    long roll(Bounds bounds) {
        return bounds.least() + Math.floorMod(random.nextLong() >>> 8, bounds.most() - bounds.least() + 1);
    }

    boolean toss() {
        return random.nextBoolean();
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    <T> int index(List<Scenario.Weighted<T>> choices) {
        long left = roll(new Bounds(
                1, choices.stream().mapToLong(Scenario.Weighted::weight).sum()));
        int index = -1;
        while (left > 0) {
            left -= choices.get(++index).weight();
        }
        return index;
    }

    <T> T weigh(List<Scenario.Weighted<T>> choices) {
        return choices.get(index(choices)).choice();
    }
}
