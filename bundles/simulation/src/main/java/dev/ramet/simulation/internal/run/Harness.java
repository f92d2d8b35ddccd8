package dev.ramet.simulation.internal.run;

import dev.ramet.api.Caller;
import dev.ramet.api.exact.ExactMachines;
import dev.ramet.api.group.Groups;
import dev.ramet.api.group.Lease;
import dev.ramet.api.network.Authorities;
import dev.ramet.api.service.Events;
import dev.ramet.api.service.Networks;
import dev.ramet.api.service.Vms;
import dev.ramet.api.snapshot.Snapshots;
import java.util.UUID;
import java.util.function.Supplier;

/** What the runs of one command work with. */
public record Harness(
        Groups groups,
        Vms vms,
        Snapshots snapshots,
        Networks networks,
        Events events,
        ExactMachines machines,
        Supplier<Authorities> authorities,
        Plugins plugins,
        Caller caller) {
    /** A name for a group that this daemon is about to own. */
    static String newGroupName(String stem) {
        return "sim-" + stem + "-" + UUID.randomUUID().toString().substring(0, 8);
    }

    /** So that the next daemon removes what this one could not. */
    static Lease lease() {
        return new Lease(null, ProcessHandle.current().pid());
    }
}
