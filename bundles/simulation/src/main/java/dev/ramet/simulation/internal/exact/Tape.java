package dev.ramet.simulation.internal.exact;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.exact.ExactMachine;
import dev.ramet.api.exact.Order;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The machine as the harness meets it. For a machine that is resumed in mid-run, it first plays the earlier turns back, which
 * brings a new harness to the state that the old one had. The orders that it gives meanwhile have been carried out already.
 */
final class Tape {
    /** How a run came to a moment. */
    record Past(long startNanos, List<ExactMachine.Turn> turns) {}

    final ExactMachine machine;
    private final Past past;
    private final @Nullable List<ExactMachine.Turn> recorded;
    private int position;
    private boolean muted;

    /** For a run from its snapshot, from which nothing will branch. */
    Tape(ExactMachine machine) {
        this.machine = machine;
        past = new Past(machine.nanos(), List.of());
        recorded = null;
    }

    Tape(ExactMachine machine, Past past) {
        this.machine = machine;
        this.past = past;
        recorded = new ArrayList<>(past.turns());
    }

    long startNanos() {
        return past.startNanos();
    }

    /** How many turns it has given. */
    int position() {
        return position;
    }

    /** Whether the latest turn came from the machine. */
    boolean isLive() {
        return position > past.turns().size();
    }

    Past past() {
        return new Past(past.startNanos(), List.copyOf(requireNonNull(recorded)));
    }

    /** The harness's further orders go nowhere. */
    void mute() {
        muted = true;
    }

    void order(Order order) {
        if (!muted && position >= past.turns().size()) {
            machine.order(order);
        }
    }

    ExactMachine.Turn next(long untilNanos) {
        if (position < past.turns().size()) {
            return past.turns().get(position++);
        }
        ExactMachine.Turn turn = machine.run(untilNanos);
        position++;
        if (recorded != null) {
            recorded.add(turn);
        }
        return turn;
    }
}
