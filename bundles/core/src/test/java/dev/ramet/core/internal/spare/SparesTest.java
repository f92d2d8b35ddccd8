package dev.ramet.core.internal.spare;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.PoolInfo;
import dev.ramet.support.Parallel;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Races that real VMs are too slow to provoke. */
class SparesTest {
    private static final PoolSettings SETTINGS = (PoolSettings) Proxy.newProxyInstance(
            PoolSettings.class.getClassLoader(), new Class<?>[] {PoolSettings.class}, (_, _, _) -> 1000);

    private final Queue<Counted> made = new ConcurrentLinkedQueue<>();

    /** Counts how often it was taken or discarded. */
    private static final class Counted implements Spare {
        final AtomicInteger ends = new AtomicInteger();

        @Override
        public void whenGone(Runnable action) {}

        @Override
        public void discard() {
            ends.incrementAndGet();
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void eachSpareIsTakenOrDiscardedExactlyOnce(long seed) {

        try (Spares<Counted> spares = new Spares<>(() -> SETTINGS)) {
            spares.keep(order(50, _ -> make()));
            spares.awaitFull("key");
            spares.take("key").orElseThrow().ends.incrementAndGet();
            Parallel.forEach(LongStream.range(0, 8).boxed().toList(), 8, client -> {
                Random random = new Random(seed * 8 + client);
                for (int step = 0; step < 40; step++) {
                    switch (random.nextInt(20)) {
                        case 0 -> spares.renew();
                        case 1 -> spares.drop(_ -> true);
                        case 2, 3, 4 -> spares.keep(order(1 + random.nextInt(50), _ -> make()));
                        case 5 -> spares.awaitFull("key");
                        default -> spares.take("key").ifPresent(spare -> spare.ends.incrementAndGet());
                    }
                }
            });
        }
        assertEquals(Set.of(1), made.stream().map(spare -> spare.ends.get()).collect(Collectors.toSet()));
    }

    @Test
    void whatWasBeingMadeByTheOldSettingsIsNeverHandedOut() {
        Semaphore begun = new Semaphore(0);
        Semaphore mayEnd = new Semaphore(0);
        try (Spares<Counted> spares = new Spares<>(() -> SETTINGS)) {
            spares.keep(order(1, _ -> {
                Counted spare = make();
                begun.release();
                mayEnd.acquireUninterruptibly();
                // Code beneath a maker may swallow an interrupt.
                Thread.interrupted();
                return spare;
            }));
            begun.acquireUninterruptibly();
            spares.renew();
            mayEnd.release(100);
            spares.awaitFull("key");
            assertNotEquals(made.element(), spares.take("key").orElseThrow());
            assertEquals(1, made.element().ends.get());
        }
    }

    @Test
    @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aMakerWhoseBundleWasReplacedHoldsNothingUp() {
        try (Spares<Counted> spares = new Spares<>(() -> SETTINGS)) {
            spares.keep(order(1, _ -> {
                throw new NoClassDefFoundError("stale");
            }));
            assertEquals(
                    "stale",
                    assertThrows(RametException.class, () -> spares.awaitFull("key"))
                            .getMessage());
        }
    }

    private Counted make() {
        Counted spare = new Counted();
        made.add(spare);
        return spare;
    }

    private static Order<Counted> order(int count, Order.Maker<Counted> maker) {
        return new Order<>(
                "key", new Order.Label(PoolInfo.Kind.USER, "s", "image", "file", List.of()), count, 1, maker);
    }
}
