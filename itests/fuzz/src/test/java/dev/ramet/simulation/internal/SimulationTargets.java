package dev.ramet.simulation.internal;

import static dev.ramet.fuzz.Target.latin;

import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.sim.FaultFamily;
import dev.ramet.fuzz.Scratch;
import dev.ramet.fuzz.Target;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.file.SimFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

public final class SimulationTargets {
    public static final List<FaultFamily> FAMILIES = BuiltInFaults.all();

    public static final String SCENARIO = """
            name: a
            services: {a: {image: a, depends_on: [b], ports: ["80"]}, b: {image: b}}
            x-ramet-sim:
              duration: 2s
              recovery: 9s
              setup: [{service: b, command: a b}]
              world:
                https://a.example:444:
                  POST /a/*: [{weight: 9, delay: 0..5ms, body: {a: b}}, {status: 503, headers: {A: b}}, {hang_up: true}]
              drivers:
                d: {service: a, command: [a], count: 3, timeout: 1s, operations: {o: {weight: 3, value: {a: [b, c], d: 1..500}}, p: }}
              faults:
                count: 1..4
                length: 5ms..1s
                families: {latency: {delay: 1ms..5ms, targets: [a>b]}, bandwidth: {rate: 1k..2k}, kill: {targets: [b], weight: 2}, clock_jump: {offset: -1h..1h}}
              checks:
                safety: {c: {service: b, command: [a], timeout: 6s}, r: {builtin: linearizable}}
            """;

    private SimulationTargets() {}

    public static List<Target> all() {
        return List.of(Target.ofBytes("scenarios", input -> Plan.of(read(input).scenario(), 1), latin(SCENARIO)));
    }

    public static SimFile read(byte[] input) throws IOException {
        Path file = Scratch.file(input);
        return SimFile.read(file, FAMILIES, new Caller(file.getParent(), Map.of(), Progress.SILENT));
    }
}
