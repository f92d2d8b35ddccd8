package dev.ramet.core.internal.network;

import dev.ramet.api.network.InVmm;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.core.internal.model.GuestInterface;
import dev.ramet.core.internal.model.Wiring;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Network interfaces for a guest whose workload will not run. They take no address or port, and join no network. */
public final class SealedWiring {
    private SealedWiring() {}

    /** Each tap leads to a router that has no uplink, and answers only for the usual gateway. */
    public static Wiring of(NetworkMode mode, int interfaces) {
        return new Wiring(
                Collections.nCopies(interfaces, GuestInterface.OWN),
                mode instanceof InVmm,
                null,
                "",
                List.of(),
                List.of(),
                List.of(),
                Map.of(),
                List.of(),
                null);
    }
}
