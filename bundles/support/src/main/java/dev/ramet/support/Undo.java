package dev.ramet.support;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Deque;

/** Steps that give back what an operation took. They run on close, newest first, unless {@link #keep} was called. */
public final class Undo implements AutoCloseable {
    private static final Logger LOG = System.getLogger(Undo.class.getName());

    private final Deque<AutoCloseable> steps = new ArrayDeque<>();

    public void add(AutoCloseable step) {
        steps.push(step);
        CrashPoints.pass();
    }

    /** The operation succeeded: nothing is given back. */
    public void keep() {
        CrashPoints.pass();
        steps.clear();
    }

    /** The operation succeeded, and what it took lasts until the result is closed. */
    public Undo handOver() {
        Undo heir = new Undo();
        heir.steps.addAll(steps);
        keep();
        return heir;
    }

    /** The steps get a thread of their own, and so must not need a lock that the caller holds. */
    @Override
    public void close() {
        if (!steps.isEmpty()) {
            Uninterruptible.run(this::runSteps);
        }
    }

    private void runSteps() {
        while (!steps.isEmpty()) {
            try {
                steps.pop().close();
            } catch (Exception e) {
                LOG.log(Level.WARNING, "a clean-up step failed", e);
            }
        }
    }
}
