package dev.ramet.api.sim;

import dev.ramet.api.network.LinkCondition;
import dev.ramet.api.vm.Vm;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;

/** The fresh system of one seed. */
@ProviderType
public interface Testbed {
    long seed();

    Vm vm(String service);

    /** Holds in both directions, beside any other condition of that edge, and across restarts of either end. */
    FaultFamily.Healing impair(String service, String dependency, LinkCondition condition);

    /** Ends a service's VM in the given way, which then is no finding. Healing boots it again. */
    FaultFamily.Healing takeDown(String service, Consumer<Vm> how);
}
