package dev.ramet.simulation.internal.run;

import dev.ramet.api.sim.Testbed;
import dev.ramet.simulation.internal.file.Scenario;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** A running system as the harness sees it, whether its services are VMs or containers of one exact machine. */
public interface Stage extends Testbed {
    Clock clock();

    /** The services that are meant to keep running, in name order. */
    Set<String> services();

    /** Starts a user's command, in its service or on the host, with these further variables. */
    Command start(Scenario.Code.Command command, Map<String, String> variables, Command.Listener listener);

    /** How the service has ended, such as "status 1", if it has. */
    Optional<String> ending(String service);

    void boot(String service);

    /** Throws if it exits, or time runs out. */
    void awaitHealthy(String service, Duration limit);

    /** Called as the drivers begin, and with each operation, so that a system can vary how it schedules threads. */
    default void vary(String occasion) {}

    /** Leaves a service's threads alone until a driver has started there, since stalling that would only use up the run. */
    default void spareUntil(String service, BooleanSupplier started) {}

    /** Called when the drivers have ended. */
    default void steady() {}
}
