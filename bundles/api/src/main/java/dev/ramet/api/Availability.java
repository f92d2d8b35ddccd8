package dev.ramet.api;

import java.util.function.Supplier;

/** Whether something can work on this host. */
public sealed interface Availability {
    /** It can. */
    record Available() implements Availability {}

    /**
     * It cannot.
     *
     * @param reason what is missing
     * @param fix the command, or failing that the step, that mends it
     */
    record Unavailable(String reason, String fix) implements Availability {}

    /** This if it is unavailable, else the next check's result. */
    default Availability and(Supplier<Availability> next) {
        return this instanceof Unavailable ? this : next.get();
    }

    /** Throws a {@link RametException} with the reason and the fix, unless available. */
    default void require() {
        if (this instanceof Unavailable(String reason, String fix)) {
            throw RametException.unavailable(reason + "\nFix: " + fix);
        }
    }
}
