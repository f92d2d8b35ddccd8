package dev.ramet.core.internal.vm;

import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestChannel;

/** One boot or restore of a VM, while its VMM lives. */
record Run(Keeper keeper, Agent agent, GuestChannel workload) {}
