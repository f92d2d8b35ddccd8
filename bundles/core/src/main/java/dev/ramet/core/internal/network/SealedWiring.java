package dev.ramet.core.internal.network;

import dev.ramet.api.network.InVmm;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.core.internal.model.GuestInterface;
import dev.ramet.core.internal.model.Wiring;
import java.util.Collections;

/** Network interfaces for a guest whose workload will not run. They take no address or port, and join no network. */
public final class SealedWiring {
    private SealedWiring() {}

    /** Each tap leads to a router that has no uplink, and answers only for the usual gateway. */
    public static Wiring of(NetworkMode mode, int interfaces) {
        return Wiring.unrouted(Collections.nCopies(interfaces, GuestInterface.OWN), mode instanceof InVmm, "");
    }
}
