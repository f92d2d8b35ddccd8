package dev.ramet.core.internal.spare;

/** A VM that is made before anyone has asked for it. */
public interface Spare {
    /** Runs the action if its processes end. */
    void whenGone(Runnable action);

    /** Returns once nothing of it is left. */
    void discard();
}
