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
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The figures for Prometheus, in its text format. */
final class Metrics {
    private final StringBuilder text = new StringBuilder();
    private String family = "";

    private Metrics() {}

    static String of(Vms vms, Snapshots snapshots, Pools pools, Images images) {
        Metrics metrics = new Metrics();
        metrics.addVms(vms.list());
        metrics.addClones(snapshots.cloneTimes());
        metrics.addPools(pools.list());
        metrics.addPages(snapshots.servers());
        metrics.addStore(snapshots.list(), images.diskBytes(images.list()));
        return metrics.text.toString();
    }

    private void addVms(List<Vm> vms) {
        List<VmInfo> all = vms.stream().map(Vm::info).toList();
        begin("vms", "gauge", "VMs by status.");
        for (VmInfo.Status status : VmInfo.Status.values()) {
            add("", all.stream().filter(vm -> vm.status() == status).count(), "status", word(status));
        }
        Map<String, Usage> running = new TreeMap<>();
        vms.stream()
                .filter(vm -> vm.info().pid() != null)
                .forEach(vm -> running.put(vm.info().name(), vm.usage()));
        begin("vm_cpu_seconds_total", "counter", "Processor time of a VM's VMM.");
        running.forEach((name, usage) -> add("", seconds(usage.cpuTime()), "vm", name));
        begin("vm_memory_bytes", "gauge", "Host memory of a VM's VMM, with shared pages divided.");
        running.forEach((name, usage) -> add("", usage.memoryBytes(), "vm", name));
    }

    private void addClones(CloneTimes times) {
        begin("clone_duration_seconds", "histogram", "Time from a clone's request until it runs.");
        times.buckets()
                .forEach(bucket -> add("_bucket", bucket.count(), "le", Double.toString(seconds(bucket.limit()))));
        add("_bucket", times.count(), "le", "+Inf");
        add("_sum", seconds(times.total()));
        add("_count", times.count());
    }

    private void addPools(List<PoolInfo> pools) {
        addPools("pool_ready", "gauge", "VMs that wait in a pool.", pools, PoolInfo::ready);
        addPools("pool_hits_total", "counter", "Requests that a pool served.", pools, PoolInfo::hits);
        addPools("pool_misses_total", "counter", "Requests that found a pool empty.", pools, PoolInfo::misses);
    }

    /** Pools that differ only in what no label shows are added up. */
    private void addPools(String name, String type, String help, List<PoolInfo> pools, ToLongFunction<PoolInfo> value) {
        begin(name, type, help);
        pools.stream()
                .collect(Collectors.groupingBy(
                        pool -> List.of(word(pool.kind()), Objects.requireNonNullElse(pool.snapshot(), pool.image())),
                        Collectors.summingLong(value)))
                .forEach((key, sum) -> add("", sum, "kind", key.getFirst(), "source", key.getLast()));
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
        begin(name, "counter", help);
        servers.stream()
                .collect(Collectors.groupingBy(PageServerInfo::snapshot, Collectors.summingLong(value)))
                .forEach((snapshot, sum) -> add("", sum, "snapshot", snapshot));
    }

    private void addStore(List<SnapshotInfo> snapshots, long imageBytes) {
        List<SnapshotInfo> users = snapshots.stream()
                .filter(one -> one.origin() == SnapshotInfo.Origin.USER)
                .toList();
        long usersBytes = users.stream().mapToLong(SnapshotInfo::diskBytes).sum();
        gauge("snapshots", "Snapshots that users took.", users.size());
        gauge("snapshot_bytes", "Space that they take.", usersBytes);
        gauge(
                "cache_bytes",
                "Space of the start cache, and of the snapshots behind forks.",
                snapshots.stream().mapToLong(SnapshotInfo::diskBytes).sum() - usersBytes);
        gauge("image_bytes", "Space of the stored images.", imageBytes);
    }

    private void gauge(String name, String help, long value) {
        begin(name, "gauge", help);
        add("", value);
    }

    private void begin(String name, String type, String help) {
        family = "ramet_" + name;
        text.append("# HELP %1$s %2$s\n# TYPE %1$s %3$s\n".formatted(family, help, type));
    }

    /** Labels are names and values in turn. */
    private void add(String suffix, Number value, String... labels) {
        String pairs = IntStream.range(0, labels.length / 2)
                .mapToObj(index -> labels[2 * index] + "=\""
                        + labels[2 * index + 1]
                                .replace("\\", "\\\\")
                                .replace("\"", "\\\"")
                                .replace("\n", "\\n") + "\"")
                .collect(Collectors.joining(","));
        text.append(family + suffix + (pairs.isEmpty() ? "" : "{" + pairs + "}") + " " + value + "\n");
    }

    private static double seconds(Duration time) {
        return time.toNanos() / 1e9;
    }

    private static String word(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }
}
