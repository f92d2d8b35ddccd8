package dev.ramet.core.internal.snapshot;

import dev.ramet.api.RametException;
import dev.ramet.core.internal.lifecycle.ManagedVm;
import dev.ramet.core.internal.lifecycle.VmTable;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Has VMs merge the layers that their snapshots no longer need. A merged layer must be read again by the VM's next snapshot,
 * so the larger it is, the longer the VM must have gone without one.
 */
final class LayerCollector implements AutoCloseable {
    private static final Logger LOG = System.getLogger(LayerCollector.class.getName());
    private static final Duration ROUND = Duration.ofSeconds(5);
    private static final long ALLOWANCE_PER_ROUND = 32L << 20;
    private static final long ALLOWANCE_AT_ONCE = 256L << 20;

    private final VmTable vms;
    private final Thread thread;

    /** By the VM's id. */
    private final Map<String, Long> allowances = new ConcurrentHashMap<>();

    LayerCollector(VmTable vms) {
        this.vms = vms;
        thread = Thread.ofVirtual().name("layer collector").start(this::makeRounds);
    }

    /** Before each snapshot. */
    void postpone(ManagedVm vm) {
        allowances.remove(vm.record().id());
    }

    /** For a user who has removed a snapshot, and expects the space back. */
    void collectNow() {
        vms.all().forEach(vm -> merge(vm, ALLOWANCE_AT_ONCE));
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void makeRounds() {
        try {
            while (true) {
                Thread.sleep(ROUND);
                List<ManagedVm> all = vms.all();
                allowances
                        .keySet()
                        .retainAll(all.stream().map(vm -> vm.record().id()).collect(Collectors.toSet()));
                for (ManagedVm vm : all) {
                    merge(vm, allowances.merge(vm.record().id(), ALLOWANCE_PER_ROUND, Long::sum) - ALLOWANCE_PER_ROUND);
                }
            }
        } catch (InterruptedException e) {
            // The next daemon carries on.
        }
    }

    /** A failure costs only space, and the VM may simply have gone. */
    private static void merge(ManagedVm vm, long allowance) {
        try {
            vm.layers().merge(allowance);
        } catch (RametException e) {
            LOG.log(Level.INFO, e.getMessage());
        }
    }
}
