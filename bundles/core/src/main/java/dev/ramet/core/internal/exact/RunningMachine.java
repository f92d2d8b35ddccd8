package dev.ramet.core.internal.exact;

import dev.ramet.api.RametException;
import dev.ramet.api.exact.ExactMachine;
import dev.ramet.api.exact.Order;
import dev.ramet.api.hypervisor.Lockstepping;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.keeper.Postmortem;
import dev.ramet.support.Deadline;
import dev.ramet.support.Folders;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One exact machine under its keeper. */
final class RunningMachine implements ExactMachine {
    /** The guest takes a turn at least this often, so that one that hangs can be told from one that is busy. */
    private static final Duration LONGEST_RUN = Duration.ofSeconds(2);

    private static final Duration DEADLINE = Timeouts.seconds(600);

    /** Starts a machine from the files in a folder, which it then owns. */
    interface Restorer {
        RunningMachine restore(Path folder, Blueprint blueprint, Orders orders, long nanos, Undo undo);
    }

    private final ExactStore store;
    private final Restorer restorer;
    private final Path folder;
    private final Blueprint blueprint;
    private final Orders orders;
    private final Keeper keeper;
    private final Lockstepping.Turns turns;
    private final Undo ending;
    private long nanos;

    /** What a machine is made of. The machine takes over the steps of the undo, and runs them when it is closed. */
    record Parts(Path folder, Blueprint blueprint, Orders orders, Keeper keeper, Lockstepping.Turns turns, Undo undo) {}

    RunningMachine(ExactStore store, Restorer restorer, Parts parts, long nanos) {
        this.store = store;
        this.restorer = restorer;
        folder = parts.folder();
        blueprint = parts.blueprint();
        orders = parts.orders();
        keeper = parts.keeper();
        turns = parts.turns();
        this.nanos = nanos;
        ending = parts.undo().handOver();
    }

    Path folder() {
        return folder;
    }

    Orders orders() {
        return orders;
    }

    @Override
    public long nanos() {
        return nanos;
    }

    @Override
    public Optional<HealthSpec> healthCheckOf(String service) {
        return Optional.ofNullable(blueprint.service(service).vm().workload().health());
    }

    @Override
    public void order(Order order) {
        orders.add(order);
    }

    @Override
    public Turn run(long untilNanos) {
        return exchange(orders.takeTurn(Math.min(untilNanos, nanos + LONGEST_RUN.toNanos())));
    }

    /** For a guest that has just been started. */
    void awaitFirstTurn() {
        exchange(null);
    }

    /** Has every order carried out, while no service runs that could tell anything. */
    void flush() {
        do {
            run(0);
        } while (!orders.isEmpty());
    }

    private Turn exchange(@Nullable ByteBuffer own) {
        Deadline deadline = new Deadline(DEADLINE, turns);
        try (deadline) {
            if (own != null) {
                turns.send(own);
            }
            Turn turn = new Events(blueprint, orders).read(turns.receive());
            nanos = turn.nanos();
            return turn;
        } catch (IOException e) {
            throw deadline.expired()
                    ? new RametException("the exact machine has hung for " + DEADLINE.toSeconds() + " s", e)
                    : failure(keeper, folder, e);
        }
    }

    static RametException failure(Keeper keeper, Path folder, Exception cause) {
        if (Thread.currentThread().isInterrupted()) {
            return new RametException("cancelled", cause);
        }
        boolean gone = keeper.awaitGone(Duration.ofMillis(500));
        Postmortem found = Postmortem.of(folder);
        return new RametException(
                "the exact machine failed: " + (gone ? found.cause() : cause.getMessage()) + found.details(), cause);
    }

    @Override
    public void save(String tag, String note) {
        try (Undo afterwards = new Undo()) {
            Path draft = store.newFolder(afterwards);
            turns.save(draft, true);
            link(blueprint.tierFiles(), folder, draft);
            store.add(
                    draft,
                    new ExactStore.Stored(tag, UUID.randomUUID().toString(), Instant.now(), nanos, note, blueprint));
        } catch (IOException e) {
            throw RametException.cannot("take a snapshot of the exact machine", e);
        }
    }

    @Override
    public Moment mark() {
        try (Undo undo = new Undo()) {
            Path saved = store.newFolder(undo);
            turns.save(saved, false);
            link(blueprint.tierFiles(), folder, saved);
            link(List.of(Snapshotting.MEMORY_FILE), folder, saved);
            return new SavedMoment(store, restorer, saved, blueprint, orders.copy(), nanos, undo.handOver());
        } catch (IOException e) {
            throw RametException.cannot("take a snapshot of the exact machine", e);
        }
    }

    private record SavedMoment(
            ExactStore store,
            Restorer restorer,
            Path saved,
            Blueprint blueprint,
            Orders orders,
            long nanos,
            Undo deletion)
            implements Moment {
        @Override
        public ExactMachine resume() {
            try (Undo undo = new Undo()) {
                Path own = store.newFolder(undo);
                link(
                        Stream.concat(ExactStore.filesOf(blueprint), Stream.of(Lockstepping.CHANGES_FILE))
                                .toList(),
                        saved,
                        own);
                return restorer.restore(own, blueprint, orders.copy(), nanos, undo);
            } catch (IOException e) {
                throw RametException.cannot("restore the exact machine", e);
            }
        }

        @Override
        public void close() {
            deletion.close();
        }
    }

    private static void link(List<String> files, Path from, Path to) throws IOException {
        for (String file : files) {
            Folders.linkOrCopy(from.resolve(file), to.resolve(file));
        }
    }

    @Override
    public String memoryDigest() {
        try {
            return turns.memoryDigest();
        } catch (IOException e) {
            throw failure(keeper, folder, e);
        }
    }

    @Override
    public void close() {
        ending.close();
    }
}
