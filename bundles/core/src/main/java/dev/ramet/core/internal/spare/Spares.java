package dev.ramet.core.internal.spare;

import dev.ramet.api.snapshot.PoolInfo;
import dev.ramet.support.Uninterruptible;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Every shelf of a home. One thread refills them, and ends the automatic ones that are idle. Taking never waits for it. */
public final class Spares<S extends Spare> implements AutoCloseable {
    /** A request that has just taken a spare is left alone for its first moments. */
    private static final Duration AFTER_TAKING = Duration.ofMillis(100);

    private static final Duration ROUND = Duration.ofSeconds(1);
    private static final int LOW_PRIORITY_MAKERS =
            Math.max(1, Runtime.getRuntime().availableProcessors() / 2);

    private final Supplier<PoolSettings> settings;

    /** One whose count is zero has been dropped, and stays only until its spares have ended. */
    private final Map<Object, Shelf<S>> shelves = new ConcurrentHashMap<>();

    private final Map<Object, Long> askedOnce = new ConcurrentHashMap<>();
    private final Semaphore work = new Semaphore(0);
    private final AtomicBoolean justUsed = new AtomicBoolean();
    private final Thread keeper = Thread.ofVirtual().name("spare keeper").unstarted(this::keepStocked);
    private boolean closed;

    public Spares(Supplier<PoolSettings> settings) {
        this.settings = settings;
        keeper.start();
    }

    /** Each spare is returned once. */
    public Optional<S> take(Object key) {
        Optional<S> spare = stocked(key).flatMap(Shelf::take);
        spare.ifPresent(_ -> noteUse());
        return spare;
    }

    public Optional<Order.Label> labelOf(Object key) {
        return stocked(key).map(shelf -> shelf.order().label());
    }

    /** Stocks a user's order until it is dropped. */
    public synchronized void keep(Order<S> order) {
        if (!closed) {
            shelves.computeIfAbsent(order.key(), _ -> new Shelf<>(order, work::release))
                    .reorder(order);
            work.release();
        }
    }

    public void awaitFull(Object key) {
        stocked(key).ifPresent(Shelf::awaitFull);
    }

    /** Stocks an automatic order for as long as it is in use, if the budget allows. Those used least recently make room. */
    public void offer(Order<S> order) {
        if (stocked(order.key()).isEmpty()) {
            admit(order);
        }
        noteUse();
    }

    /** The same, but only once it has been offered a second time within the idle time. */
    public void offerIfRepeated(Order<S> order) {
        if (askedOnce.put(order.key(), System.nanoTime()) != null) {
            offer(order);
        }
        work.release();
    }

    /** Returns once the spares of the chosen orders have ended. */
    public void drop(Predicate<Order<S>> chosen) {
        List<Shelf<S>> dropped = retire(shelf -> chosen.test(shelf.order()));
        Uninterruptible.run(() -> dropped.forEach(Shelf::awaitStill));
    }

    public void dropAutomatic() {
        askedOnce.clear();
        drop(Order::isAutomatic);
    }

    /** A setting or a plug-in has changed, so no spare is what a request would get now. Does not wait. */
    public void renew() {
        retire(shelf -> shelf.order().isAutomatic());
        shelves.values().forEach(Shelf::renew);
    }

    public List<PoolInfo> list() {
        return shelves.values().stream()
                .map(Shelf::info)
                .filter(pool -> pool.count() > 0)
                .sorted(Comparator.comparing(PoolInfo::kind)
                        .thenComparing(pool -> Objects.toString(pool.snapshot(), pool.image())))
                .toList();
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        keeper.interrupt();
        drop(_ -> true);
    }

    private Optional<Shelf<S>> stocked(Object key) {
        return Optional.ofNullable(shelves.get(key))
                .filter(shelf -> shelf.order().count() > 0);
    }

    private void noteUse() {
        justUsed.set(true);
        work.release();
    }

    private synchronized void admit(Order<S> order) {
        long budget = settings.get().memory_mib();
        int count = (int) Math.min(order.count(), budget / order.weightMib());
        if (count == 0) {
            return;
        }
        long room = budget - (long) count * order.weightMib();
        for (Shelf<S> shelf : automaticNewestFirst()) {
            room -= (long) shelf.order().count() * shelf.order().weightMib();
            if (room < 0) {
                retire(shelf::equals);
            }
        }
        keep(order.withCount(count));
    }

    private List<Shelf<S>> automaticNewestFirst() {
        Map<Shelf<S>, Long> used = shelves.values().stream()
                .filter(shelf -> shelf.order().isAutomatic())
                .collect(Collectors.toMap(Function.identity(), Shelf::lastUse));
        return used.keySet().stream()
                .sorted(Comparator.<Shelf<S>, Long>comparing(used::get).reversed())
                .toList();
    }

    private synchronized List<Shelf<S>> retire(Predicate<Shelf<S>> chosen) {
        List<Shelf<S>> retired = shelves.values().stream().filter(chosen).toList();
        retired.forEach(shelf -> shelf.reorder(shelf.order().withCount(0)));
        return retired;
    }

    private void keepStocked() {
        try {
            while (true) {
                if (shelves.isEmpty() && askedOnce.isEmpty()) {
                    work.acquire();
                } else {
                    var _ = work.tryAcquire(ROUND.toMillis(), TimeUnit.MILLISECONDS);
                }
                if (justUsed.getAndSet(false)) {
                    Thread.sleep(AFTER_TAKING);
                }
                work.drainPermits();
                expire();
                refill();
            }
        } catch (InterruptedException e) {
            // Closed.
        }
    }

    private synchronized void expire() {
        long idleSince = System.nanoTime()
                - Duration.ofSeconds(settings.get().idle_timeout()).toNanos();
        askedOnce.values().removeIf(when -> when - idleSince < 0);
        shelves.values().removeIf(shelf -> shelf.order().count() == 0 && shelf.isStill());
        retire(shelf -> shelf.order().isAutomatic()
                && (shelf.lastUse() - idleSince < 0 || shelf.info().error() != null));
    }

    /** The emptiest first, so that one large pool does not keep the others waiting. */
    private void refill() {
        int free = LOW_PRIORITY_MAKERS
                - shelves.values().stream().mapToInt(Shelf::making).sum();
        Map<Shelf<S>, Integer> stock = shelves.values().stream()
                .collect(Collectors.toMap(
                        Function.identity(), shelf -> shelf.info().ready()));
        for (Shelf<S> shelf :
                stock.keySet().stream().sorted(Comparator.comparing(stock::get)).toList()) {
            free -= shelf.refill(free);
        }
    }
}
