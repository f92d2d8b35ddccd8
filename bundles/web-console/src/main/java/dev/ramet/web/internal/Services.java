package dev.ramet.web.internal;

import dev.ramet.api.Home;
import dev.ramet.api.client.SettingsFiles;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.service.Images;
import dev.ramet.api.service.Vms;
import dev.ramet.api.snapshot.Pools;
import dev.ramet.api.snapshot.Snapshots;
import java.util.List;
import java.util.function.Supplier;

/** The services that the console works with. Groups come and go with their own bundle. */
record Services(
        Vms vms,
        Snapshots snapshots,
        Pools pools,
        Images images,
        Supplier<List<GroupInfo>> groups,
        SettingsFiles settings,
        Home home) {}
