package dev.ramet.e2b.internal.control;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.Vm;
import dev.ramet.e2b.internal.sandbox.Guest;
import dev.ramet.e2b.internal.sandbox.Sandboxes;
import dev.ramet.e2b.internal.wire.Wire;
import dev.ramet.support.http.Exchange;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Ramet keeps no history of a sandbox's use, so each request gets one sample, which is taken then. */
final class Metrics {
    private static final Duration SAMPLE = Duration.ofMillis(100);

    /** The clients give whole seconds, and their clocks may be off. */
    private static final long SLACK_SECONDS = 5;

    private Metrics() {}

    static List<ObjectNode> of(Exchange exchange, Sandboxes.Running running) {
        long now = Instant.now().getEpochSecond();
        if (Queries.number(exchange, "start").orElse(now) > now + SLACK_SECONDS
                || Queries.number(exchange, "end").orElse(now) < now - SLACK_SECONDS) {
            return List.of();
        }
        Guest guest = running.sandbox().knownGuest();
        double busy = busyProcessors(running.vm());
        return running.vm().guestUsage().stream()
                .map(usage -> Wire.object()
                        .put("timestamp", Instant.ofEpochSecond(now).toString())
                        .put("timestampUnix", now)
                        .put("cpuCount", guest.cpus())
                        .put("cpuUsedPct", Math.clamp(100 * busy / guest.cpus(), 0, 100))
                        .put("memUsed", usage.memoryBytes())
                        .put("memTotal", (long) guest.memoryMib() << 20)
                        .put("memCache", usage.cgroup().getOrDefault("file", 0L))
                        .put("diskUsed", running.vm().diskBytes())
                        .put("diskTotal", guest.diskMib() << 20))
                .toList();
    }

    private static double busyProcessors(Vm vm) {
        long began = System.nanoTime();
        Duration before = vm.usage().cpuTime();
        try {
            Thread.sleep(SAMPLE);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
        return (double) vm.usage().cpuTime().minus(before).toNanos() / (System.nanoTime() - began);
    }
}
