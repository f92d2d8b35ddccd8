package dev.ramet.benchmark.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.memory.PageServerInfo;
import dev.ramet.api.memory.PageServers;
import dev.ramet.api.memory.ServeOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Each memory mode on one snapshot, with a warm and a cold page cache.
 *
 * @param firstQuery starts a clone in a mode, named as the snapshot is, and returns once it has answered
 */
record MemoryModeBench(Rig rig, String snapshot, int runs, Consumer<String> firstQuery) {
    private static final List<String> MODES = List.of("file", "lazy", "eager", "shared");
    private static final int FAULT_COUNTS = 3;

    /** One mode's measurements. */
    private record Sampled(Samples warm, Samples cold, Samples mebibytes) {
        Sampled() {
            this(new Samples(), new Samples(), new Samples());
        }
    }

    List<Report> measure() {
        return rig.orSkip(
                "the page server's rows",
                () -> Stream.of(List.of(faults()), modes(), againstMinimalHandler())
                        .flatMap(List::stream)
                        .toList());
    }

    private Report faults() {
        rig.say("Counting demand faults, without a working set and with one");
        double without = faults(new ServeOptions(false, false, 0, 1, Duration.ZERO));
        // The first clone records it, and is not counted.
        countFaults();
        double with = faults(ServeOptions.DEFAULTS);
        return Report.ratio("lazy: demand faults to the first query", with, "faults", "no working set", without)
                .atMost(0.1);
    }

    private double faults(ServeOptions options) {
        Samples counts = new Samples();
        try (PageServers.Hold _ = rig.services
                .snapshots()
                .serve(snapshot, options, ProcessHandle.current().pid())) {
            for (int count = 0; count < FAULT_COUNTS; count++) {
                counts.add((double) countFaults());
            }
        }
        return counts.median();
    }

    private long countFaults() {
        long before = faultsSoFar();
        firstQuery.accept("lazy");
        long faults = faultsSoFar() - before;
        rig.remove(snapshot);
        return faults;
    }

    private long faultsSoFar() {
        return rig.services.snapshots().servers().stream()
                .filter(server -> server.snapshot().equals(snapshot))
                .mapToLong(PageServerInfo::faults)
                .sum();
    }

    /** The modes take turns, so that a change in the host's load falls on all. */
    private List<Report> modes() {
        rig.say("Timing " + runs + " clones in each memory mode, with a cold page cache and a warm one");
        Map<String, Sampled> sampled = new LinkedHashMap<>();
        for (int run = 0; run < runs; run++) {
            for (String mode : MODES) {
                Sampled samples = sampled.computeIfAbsent(mode, _ -> new Sampled());
                rig.services.baselines().dropFromPageCache(snapshot);
                time(mode, samples.cold(), new Samples());
                time(mode, samples.warm(), samples.mebibytes());
            }
        }
        Sampled file = requireNonNull(sampled.remove("file"));
        List<Report> reports = new ArrayList<>();
        sampled.forEach((mode, samples) -> {
            Report warm = Report.timed(mode + ": first query, warm", samples.warm(), "file", file.warm());
            Report cold = Report.timed(mode + ": first query, cold", samples.cold(), "file", file.cold());
            boolean lazy = mode.equals("lazy");
            reports.add(lazy ? warm.atMost(1.1) : warm);
            reports.add(lazy ? cold.within("under 1 x", requireNonNull(cold.ratio()) < 1) : cold);
            reports.add(Report.ratio(
                    mode + ": the VMM's memory of its own",
                    samples.mebibytes().median(),
                    "MiB",
                    "file",
                    file.mebibytes().median()));
        });
        return reports;
    }

    private void time(String mode, Samples times, Samples mebibytes) {
        times.time(() -> firstQuery.accept(mode));
        mebibytes.add(Memory.anonymousInVmm(rig.services.vms().get(snapshot).info()));
        // No mode gets a waiting VMM, which would also keep the memory in the page cache.
        rig.clear();
        Rig.rest(Duration.ofMillis(100));
    }

    private List<Report> againstMinimalHandler() {
        rig.say("Timing the page server beside a minimal handler in C");
        List<Double> fault = waits("lazy");
        List<Double> copy = waits("eager");
        return List.of(
                Report.ratio("a demand fault", fault.getFirst() * 1000, "us", "C handler", fault.getLast() * 1000)
                        .atMost(1.5),
                Report.ratio("eager: copying all memory", copy.getFirst(), "ms", "C handler", copy.getLast())
                        .fasterBy(0.7));
    }

    /** The server's median, and the handler's. */
    private List<Double> waits(String mode) {
        Samples server = new Samples();
        Samples handler = new Samples();
        for (int run = 0; run < runs; run++) {
            server.add(rig.services.baselines().waitForPages(snapshot, mode, false));
            handler.add(rig.services.baselines().waitForPages(snapshot, mode, true));
        }
        return List.of(server.median(), handler.median());
    }
}
