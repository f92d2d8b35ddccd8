package dev.ramet.api.sim;

import dev.ramet.api.network.LinkCondition;
import dev.ramet.api.vm.Vm;
import java.time.Duration;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;

/** The fresh system of one seed. */
@ProviderType
public interface Testbed {
    long seed();

    /** Refused in an exact run, whose services are containers of one machine. */
    Vm vm(String service);

    /** Holds in both directions, beside any other condition of that edge, and across restarts of either end. */
    FaultFamily.Healing impair(String service, String dependency, LinkCondition condition);

    /** None of its processes runs. */
    FaultFamily.Healing pause(String service);

    /** Kills its processes, and keeps what they have written. Healing starts it again. */
    FaultFamily.Healing kill(String service);

    /** The same, but what they have not synced is lost, and their peers are told nothing. */
    FaultFamily.Healing cutPower(String service);

    /** Steps its wall clock. */
    FaultFamily.Healing offsetClock(String service, Duration offset);

    /** Ends a service's VM in the given way, which then is no finding. Healing boots it again. It needs {@link #vm}. */
    FaultFamily.Healing takeDown(String service, Consumer<Vm> how);
}
