package dev.ramet.simulation.internal.run;

import java.util.Optional;

/** Whether a run's operations and faults really met, whatever its plan said. */
final class Coverage {
    private final Clock clock;
    private int driversLeft;
    private int faultsInForce;
    private int operationsUnderWay;
    private long faultsBegun;
    private long operationsBegun;
    private boolean met;
    private boolean someSucceeded;
    private boolean someFailedUnhindered;

    Coverage(int drivers, Clock clock) {
        this.clock = clock;
        driversLeft = drivers;
    }

    /** The result is for {@link #operationEnded}. */
    synchronized long operationBegan() {
        operationsBegun++;
        operationsUnderWay++;
        met |= faultsInForce > 0;
        clock.announce();
        return faultsBegun - faultsInForce;
    }

    synchronized void operationEnded(long faultsEndedBefore, boolean succeeded) {
        operationsUnderWay--;
        someSucceeded |= succeeded;
        someFailedUnhindered |= !succeeded && faultsBegun == faultsEndedBefore;
    }

    /** The result is for {@link #awaitOperation}. */
    synchronized long faultBegan() {
        faultsBegun++;
        faultsInForce++;
        met |= operationsUnderWay > 0;
        return operationsBegun - operationsUnderWay;
    }

    synchronized void faultEnded() {
        faultsInForce--;
    }

    synchronized void driverEnded() {
        driversLeft--;
        clock.announce();
    }

    /** If a fault has met no operation yet, waits for one while there are drivers. Returns whether one came meanwhile. */
    boolean awaitOperation(long operationsEndedBefore) {
        long before = begun();
        clock.await(() -> begun() != operationsEndedBefore || !hasDrivers(), Clock.NEVER);
        return begun() > before;
    }

    private synchronized long begun() {
        return operationsBegun;
    }

    private synchronized boolean hasDrivers() {
        return driversLeft > 0;
    }

    /** Why a run with drivers shows nothing about its system, if so. */
    synchronized Optional<String> gap() {
        if (operationsBegun == 0) {
            return Optional.of("no driver invoked an operation");
        }
        if (faultsBegun > 0 && !met) {
            return Optional.of("no fault met an operation");
        }
        return someFailedUnhindered && !someSucceeded
                ? Optional.of("no operation succeeded, not even those that met no fault")
                : Optional.empty();
    }
}
