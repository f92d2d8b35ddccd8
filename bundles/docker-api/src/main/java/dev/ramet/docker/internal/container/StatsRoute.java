package dev.ramet.docker.internal.container;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Usage;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.docker.internal.http.DockerJson;
import dev.ramet.docker.internal.http.Exchange;
import dev.ramet.docker.internal.http.Query;
import dev.ramet.docker.internal.http.Router;
import dev.ramet.support.Json;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;

/** What a container's VMM takes of the host. */
public record StatsRoute(Containers containers) {
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    private record CpuUsage(long totalUsage) {}

    /** The system's usage counts idle time too, on every processor. */
    private record Cpu(CpuUsage cpuUsage, long systemCpuUsage, int onlineCpus) {}

    private record Memory(long usage, long limit) {}

    private record Stats(
            String id, String name, Instant read, Instant preread, Cpu cpuStats, Cpu precpuStats, Memory memoryStats) {}

    public void addTo(Router router) {
        router.add("GET /containers/*/stats", this::stats);
    }

    private void stats(Exchange exchange, String name) throws IOException {
        Query query = exchange.query();
        Vm vm = containers.get(name).vm();
        boolean stream = query.text("stream").isEmpty() || query.flag("stream");
        Stats stats = sample(vm, DockerJson.NEVER, new Cpu(new CpuUsage(0), 0, 0));
        if (!stream && !query.flag("one-shot")) {
            stats = sampleAfter(vm, stats);
        }
        exchange.emit(Json.MAPPER.valueToTree(stats));
        while (stream && containers.list().stream().anyMatch(one -> one.vm().equals(vm))) {
            stats = sampleAfter(vm, stats);
            exchange.emit(Json.MAPPER.valueToTree(stats));
        }
    }

    private static Stats sampleAfter(Vm vm, Stats before) {
        try {
            Thread.sleep(INTERVAL);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
        return sample(vm, before.read(), before.cpuStats());
    }

    private static Stats sample(Vm vm, Instant then, Cpu before) {
        VmInfo info = vm.info();
        Usage usage = vm.usage();
        int processors = Runtime.getRuntime().availableProcessors();
        return new Stats(
                info.id(),
                "/" + info.name(),
                Instant.now(),
                then,
                new Cpu(new CpuUsage(usage.cpuTime().toNanos()), System.nanoTime() * processors, processors),
                before,
                new Memory(usage.memoryBytes(), (long) info.memoryMib() << 20));
    }
}
