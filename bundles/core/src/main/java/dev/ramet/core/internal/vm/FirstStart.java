package dev.ramet.core.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.storage.Disk;
import dev.ramet.core.internal.log.OutputLog;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Optional;

/** Starts a new VM from the cache if it can, and otherwise boots it and fills the cache. */
record FirstStart(Starter starter, StartCache cache, VmCell cell, OutputLog log, Starter.Plan plan) {
    private static final Logger LOG = System.getLogger(FirstStart.class.getName());

    Run start(CacheKeys keys, boolean startupSnapshot) {
        if (!startupSnapshot) {
            return fromBooted(keys.booted());
        }
        return cache.find(keys.healthy())
                .flatMap(entry -> tryRestore(entry, true))
                .orElseGet(() -> fromBooted(keys.booted()).toBeCachedAs(keys.healthy()));
    }

    private Run fromBooted(String key) {
        for (int attempt = 0; attempt < 2; attempt++) {
            Optional<Run> restored = cache.find(key).flatMap(entry -> tryRestore(entry, false));
            if (restored.isPresent()) {
                return restored.get();
            }
            Optional<StartCache.Claim> claim = cache.claim(key);
            if (claim.isPresent()) {
                try (StartCache.Claim building = claim.get()) {
                    return starter.boot(cell, log, plan, booted -> {
                        booted.agent().prepareContainer();
                        building.store(booted, false);
                        building.close();
                    });
                }
            }
            cache.awaitBuilder(key);
        }
        // The builder failed, and the rest should not all queue up to fail in turn.
        return starter.boot(cell, log, plan, _ -> {});
    }

    /** Only a failure from before the workload ran leads to another try. */
    private Optional<Run> tryRestore(StartCache.Entry entry, boolean hasWorkload) {
        VmFolder.dropMachine(cell);
        try {
            Disk disk = entry.furnish(cell.folder());
            cell.intend(state -> state.with(disk), false);
        } catch (RametException e) {
            return unusable(e);
        }
        try {
            return Optional.of(starter.restoreCached(cell, log, plan, entry.memory(cell.folder()), hasWorkload));
        } catch (Starter.Unrestorable e) {
            entry.discard();
            return unusable(e);
        }
    }

    private Optional<Run> unusable(RametException cause) {
        if (Thread.currentThread().isInterrupted()) {
            throw cause;
        }
        LOG.log(Level.WARNING, "booting " + cell.record().name() + " afresh: " + cause.getMessage());
        VmFolder.dropMachine(cell);
        return Optional.empty();
    }
}
