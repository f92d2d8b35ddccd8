package dev.ramet.web.internal;

import dev.ramet.api.memory.PageServerInfo;
import dev.ramet.api.service.Images;
import dev.ramet.api.service.Vms;
import dev.ramet.api.snapshot.CloneTimes;
import dev.ramet.api.snapshot.PoolInfo;
import dev.ramet.api.snapshot.Pools;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.Usage;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.support.http.MetricsText;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** The figures for Prometheus, in its text format. */
final class Metrics {
    private final MetricsText text = new MetricsText();

    private Metrics() {}

    static byte[] of(Vms vms, Snapshots snapshots, Pools pools, Images images) {
        Metrics metrics = new Metrics();
        metrics.addVms(vms.list());
        metrics.addClones(snapshots.cloneTimes());
        metrics.addPools(pools.list());
        metrics.addPages(snapshots.servers());
        metrics.addStore(snapshots.list(), images.diskBytes(images.list()));
        return metrics.text.bytes();
    }

    private void addVms(List<Vm> vms) {
        List<VmInfo> all = vms.stream().map(Vm::info).toList();
        text.begin("vms", "gauge", "VMs by status.");
        for (VmInfo.Status status : VmInfo.Status.values()) {
            text.add(all.stream().filter(vm -> vm.status() == status).count(), "status", word(status));
        }
        Map<String, Usage> running = new TreeMap<>();
        vms.stream()
                .filter(vm -> vm.info().pid() != null)
                .forEach(vm -> running.put(vm.info().name(), vm.usage()));
        text.begin("vm_cpu_seconds_total", "counter", "Processor time of a VM's VMM.");
        running.forEach((name, usage) -> text.add(seconds(usage.cpuTime()), "vm", name));
        text.begin("vm_memory_bytes", "gauge", "Host memory of a VM's VMM, with shared pages divided.");
        running.forEach((name, usage) -> text.add(usage.memoryBytes(), "vm", name));
    }

    private void addClones(CloneTimes times) {
        text.begin("clone_duration_seconds", "histogram", "Time from a clone's request until it runs.");
        times.buckets()
                .forEach(bucket ->
                        text.addPart("_bucket", bucket.count(), "le", Double.toString(seconds(bucket.limit()))));
        text.addPart("_bucket", times.count(), "le", "+Inf");
        text.addPart("_sum", seconds(times.total()));
        text.addPart("_count", times.count());
    }

    private void addPools(List<PoolInfo> pools) {
        addPools("pool_ready", "gauge", "VMs that wait in a pool.", pools, PoolInfo::ready);
        addPools("pool_hits_total", "counter", "Requests that a pool served.", pools, PoolInfo::hits);
        addPools("pool_misses_total", "counter", "Requests that found a pool empty.", pools, PoolInfo::misses);
    }

    /** Pools that differ only in what no label shows are added up. */
    private void addPools(String name, String type, String help, List<PoolInfo> pools, ToLongFunction<PoolInfo> value) {
        text.begin(name, type, help);
        pools.stream()
                .collect(Collectors.groupingBy(
                        pool -> List.of(word(pool.kind()), Objects.requireNonNullElse(pool.snapshot(), pool.image())),
                        Collectors.summingLong(value)))
                .forEach((key, sum) -> text.add(sum, "kind", key.getFirst(), "source", key.getLast()));
    }

    private void addPages(List<PageServerInfo> servers) {
        addPages(
                "page_faults_total",
                "Faults that clones waited for the page server to resolve.",
                servers,
                PageServerInfo::faults);
        addPages(
                "page_served_bytes_total",
                "Memory that the page server has put into clones.",
                servers,
                PageServerInfo::bytes);
    }

    private void addPages(
            String name, String help, List<PageServerInfo> servers, ToLongFunction<PageServerInfo> value) {
        text.begin(name, "counter", help);
        servers.stream()
                .collect(Collectors.groupingBy(PageServerInfo::snapshot, Collectors.summingLong(value)))
                .forEach((snapshot, sum) -> text.add(sum, "snapshot", snapshot));
    }

    private void addStore(List<SnapshotInfo> snapshots, long imageBytes) {
        List<SnapshotInfo> users = snapshots.stream()
                .filter(one -> one.origin() == SnapshotInfo.Origin.USER)
                .toList();
        long usersBytes = users.stream().mapToLong(SnapshotInfo::diskBytes).sum();
        text.gauge("snapshots", "Snapshots that users took.", users.size());
        text.gauge("snapshot_bytes", "Space that they take.", usersBytes);
        text.gauge(
                "cache_bytes",
                "Space of the start cache, and of the snapshots behind forks.",
                snapshots.stream().mapToLong(SnapshotInfo::diskBytes).sum() - usersBytes);
        text.gauge("image_bytes", "Space of the stored images.", imageBytes);
    }

    private static double seconds(Duration time) {
        return time.toNanos() / 1e9;
    }

    private static String word(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }
}
