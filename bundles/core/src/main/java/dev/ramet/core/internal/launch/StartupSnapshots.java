package dev.ramet.core.internal.launch;

import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.volume.Shares;
import java.util.Optional;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Caches a workload that has become healthy, for {@code --startup-snapshot}. */
@Component(service = StartupSnapshots.class)
public final class StartupSnapshots {
    private final StartCache cache;
    private final Shares shares;

    @Activate
    public StartupSnapshots(@Reference StartCache cache, @Reference Shares shares) {
        this.cache = cache;
        this.shares = shares;
    }

    /** Empty if this run is not to be cached, or another is being cached in its place. */
    public Optional<StartCache.Claim> claim(VmCell cell, Run run) {
        return Optional.ofNullable(run.startupKey())
                .flatMap(key -> key.now(cell, shares))
                .map(StartupKey::text)
                .flatMap(cache::claim);
    }
}
