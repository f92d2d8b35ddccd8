package dev.ramet.core.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.Trace;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.vm.VmInfo.Health;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.log.OutputLog;
import dev.ramet.core.internal.network.Holdings;
import dev.ramet.core.internal.network.NetworkPlanner;
import dev.ramet.support.Cancellation;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Starts a new VM from the cache, which it fills first if need be. If that fails, the VM boots. */
record FirstStart(Starter starter, VmCell cell, OutputLog log, Starter.Plan plan, MemorySource memory) {
    private static final Logger LOG = System.getLogger(FirstStart.class.getName());

    Run start() {
        VmRecord vm = cell.record();
        CacheKeys keys = new CacheKeys(
                vm,
                plan,
                starter.backends().storageFor(vm.blueprint().backends()).newDiskBytes(),
                NetworkPlanner.cardCount(
                        starter.steps().networks.modeOf(vm), vm.blueprint().network()));
        if (vm.blueprint().caching() != VmSpec.Caching.STARTUP) {
            return fromBooted(keys.booted());
        }
        Optional<StartupKey> healthy = StartupKey.of(keys.healthy(), cell);
        return healthy.flatMap(key -> starter.cache().find(key.text()))
                .flatMap(entry -> tryRestore(entry, recipe(entry, vm.blueprint(), Health.HEALTHY)))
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
        return starter.cache().find(key).flatMap(entry -> {
            Recipe recipe = recipe(entry, cell.record().blueprint().shape(), Starter.initialHealth(cell));
            Optional<Run> run = tryRestore(entry, recipe);
            // A VM that nobody has asked for takes no address, link or rule on the host.
            run.filter(_ -> !Holdings.existIn(cell.folder()))
                    .ifPresent(_ -> starter.pools().noteRun(cell.record(), plan, entry.name(), recipe));
            return run;
        });
    }

    /** Of the VMs that start together, one boots a guest and the others wait for it. */
    private void fillCache(String key) {
        Optional<StartCache.Claim> claim = starter.cache().claim(key);
        if (claim.isEmpty()) {
            starter.cache().awaitBuilder(key);
            Trace.mark("wait for another VM to fill the cache");
            return;
        }
        try (StartCache.Claim building = claim.get()) {
            Blueprint shape = cell.record().blueprint().shape();
            starter.steps().withHugePages(shape, () -> {
                starter.maker().bootForCache(shape, plan, building);
                return true;
            });
        } catch (RametException e) {
            passOver(e);
        }
        Trace.mark("store the boot in the cache");
    }

    private Recipe recipe(StartCache.Entry entry, Blueprint blueprint, @Nullable Health health) {
        return new Recipe(
                blueprint,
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
            Starter.furnish(cell, recipe);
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
