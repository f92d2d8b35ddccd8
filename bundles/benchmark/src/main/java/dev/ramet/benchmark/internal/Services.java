package dev.ramet.benchmark.internal;

import dev.ramet.api.Home;
import dev.ramet.api.group.Groups;
import dev.ramet.api.service.Host;
import dev.ramet.api.service.Images;
import dev.ramet.api.service.Simulations;
import dev.ramet.api.service.Vms;
import dev.ramet.api.snapshot.Pools;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.support.service.Baselines;
import dev.ramet.support.service.DockerSocket;
import dev.ramet.support.service.HttpServers;
import dev.ramet.support.service.Tenants;
import java.util.Optional;

/** What the measurements work with. */
record Services(
        Home home,
        Host host,
        Vms vms,
        Images images,
        Snapshots snapshots,
        Pools pools,
        Groups groups,
        Simulations simulations,
        Baselines baselines,
        HttpServers servers,
        Tenants tenants,
        Optional<DockerSocket> dockerSocket) {}
