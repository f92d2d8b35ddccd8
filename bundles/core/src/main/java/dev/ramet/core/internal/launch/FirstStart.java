package dev.ramet.core.internal.launch;

import dev.ramet.api.RametException;
import dev.ramet.api.Trace;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.network.Resolver;
import dev.ramet.api.vm.VmInfo.Health;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.folder.Holdings;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.log.OutputLog;
import dev.ramet.core.internal.model.ImageFiles;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.support.Cancellation;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Starts a new VM from the cache, which it fills first if need be. If that fails, the VM boots. */
record FirstStart(
        Starter starter,
        StartCache cache,
        SpareMaker maker,
        RunPools pools,
        VmCell cell,
        OutputLog log,
        Starter.Plan plan,
        MemorySource memory) {
    private static final Logger LOG = System.getLogger(FirstStart.class.getName());

    Run start(CacheKeys keys) {
        VmRecord vm = cell.record();
        if (vm.resolved().lifecycle().caching() != VmSpec.Caching.STARTUP) {
            return fromBooted(keys.booted());
        }
        Optional<StartupKey> healthy = StartupKey.of(keys.healthy(), cell);
        return healthy.flatMap(key -> cache.find(key.text()))
                .flatMap(entry -> tryRestore(entry, recipe(entry, vm.resolved(), Health.HEALTHY)))
                .orElseGet(() -> {
                    Run run = fromBooted(keys.booted());
                    return healthy.map(run::toBeCachedAs).orElse(run);
                });
    }

    private Run fromBooted(String key) {
        return tryBooted(key)
                .or(() -> {
                    fillCache(key);
                    return tryBooted(key);
                })
                .orElseGet(() -> starter.boot(cell, log, plan));
    }

    private Optional<Run> tryBooted(String key) {
        return cache.find(key).flatMap(entry -> {
            Recipe recipe = recipe(entry, cell.record().resolved().shape(), Starter.initialHealth(cell));
            Optional<Run> run = tryRestore(entry, recipe);
            // A VM that nobody has asked for takes no address, link or rule on the host.
            run.filter(_ -> !Holdings.existIn(cell.folder()))
                    .ifPresent(_ -> pools.noteRun(cell.record(), plan, entry.name(), recipe));
            return run;
        });
    }

    /** Of the VMs that start together, one boots a guest and the others wait for it. */
    private void fillCache(String key) {
        Optional<StartCache.Claim> claim = cache.claim(key);
        if (claim.isEmpty()) {
            cache.awaitBuilder(key);
            Trace.mark("wait for another VM to fill the cache");
            return;
        }
        try (StartCache.Claim building = claim.get()) {
            // Every VM of this shape will have that guest's memory.
            maker.bootForCache(
                    cell.record()
                            .resolved()
                            .shape()
                            .change(spec -> spec.withNetwork(spec.network().withResolver(Resolver.DEFAULTS))),
                    new ImageFiles(cell.folder()).isStacked(),
                    plan,
                    building);
        } catch (RametException e) {
            passOver(e);
        }
        Trace.mark("store the boot in the cache");
    }

    private Recipe recipe(StartCache.Entry entry, ResolvedSpec resolved, @Nullable Health health) {
        return new Recipe(
                resolved,
                plan.planned(memory.name()),
                health,
                Backends.snapshotting(plan.engine().hypervisor()),
                memory,
                entry.source());
    }

    /** Only a failure from before the workload ran leads to another try. */
    private Optional<Run> tryRestore(StartCache.Entry entry, Recipe recipe) {
        Trace.mark("find the cached snapshot");
        try {
            VmFolder.dropMachine(cell);
            Starter.populate(cell, recipe);
        } catch (RametException e) {
            return unusable(e);
        }
        try {
            return Optional.of(starter.restore(cell, log, null, recipe));
        } catch (StartSteps.Unrestorable e) {
            entry.discard();
            return unusable(e);
        }
    }

    private Optional<Run> unusable(RametException cause) {
        passOver(cause);
        VmFolder.dropMachine(cell);
        return Optional.empty();
    }

    private void passOver(RametException cause) {
        Cancellation.rethrowIfCancelled(cause);
        LOG.log(Level.WARNING, "the cache failed " + cell.record().name() + ": " + cause.getMessage());
    }
}
