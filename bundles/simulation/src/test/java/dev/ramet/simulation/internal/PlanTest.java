package dev.ramet.simulation.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.sim.Fault;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.file.Scenario;
import dev.ramet.simulation.internal.file.SimFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanTest {
    private static final String FILE = """
        services:
          api: {image: a, depends_on: {db: , migrate: {condition: service_completed_successfully}}}
          db: {image: a}
          migrate: {image: a}
        x-ramet-sim:
          duration: 5s
          world: {bank.example: {POST /pay: [{weight: 3}, {status: 503}]}}
          faults:
            count: 2..6
            length: 1s..2s
            families: {latency: {delay: 10ms..20ms}, kill: , clock_jump: {offset: -1m..1m}}
          drivers:
            payer: {command: x, count: 3, operations: {pay: {value: {amount: 1..9, to: [a, "1", 1]}}}}
        """;

    @TempDir
    Path folder;

    private Scenario read(String text) throws IOException {
        return SimFile.read(
                        Files.writeString(folder.resolve("sim.yaml"), text),
                        BuiltInFaults.all(),
                        new Caller(folder, Map.of(), Progress.SILENT))
                .scenario();
    }

    /** Users keep failing seeds as regression tests, so what a seed means must not change. */
    @Test
    void aSeedKeepsItsMeaning() throws IOException {
        Plan plan = Plan.of(read(FILE), 7);
        assertEquals(
                "clock_jump db@404 latency api>db@949 latency api>db@1170 {\"amount\":1,\"to\":1}@144 {\"amount\":6,\"to\":1}@1393 {\"amount\":4,\"to\":\"a\"}@4891 [0, 0, 0, 0, 0, 1, 0, 0]",
                Stream.of(
                                plan.faults().stream().map(fault -> fault.label() + "@" + fault.startMs()),
                                plan.operations().stream().map(operation -> operation.value() + "@" + operation.atMs()),
                                Stream.of(
                                        "" + plan.replies().getFirst().choices().subList(0, 8)))
                        .flatMap(Function.identity())
                        .collect(Collectors.joining(" ")));
    }

    @Test
    void everyPlanKeepsToTheFilesBounds() throws IOException {
        Scenario scenario = read(FILE);
        Set<String> struck = new TreeSet<>();
        for (long seed = 0; seed < 500; seed++) {
            Plan plan = Plan.of(scenario, seed);
            assertTrue(!plan.faults().isEmpty() && plan.faults().size() <= 6, plan::toString);
            Map<String, Long> busyUntil = new HashMap<>();
            for (Fault fault : plan.faults()) {
                struck.add(fault.label());
                assertTrue(
                        fault.lengthMs() >= 1000
                                && fault.lengthMs() <= 2000
                                && fault.startMs() >= 0
                                && fault.startMs() + fault.lengthMs() <= 5000,
                        fault::toString);
                if (fault.dependency() == null) {
                    assertTrue(busyUntil.getOrDefault(fault.service(), -1L) < fault.startMs(), plan::toString);
                    busyUntil.put(fault.service(), fault.startMs() + fault.lengthMs());
                } else {
                    assertTrue(fault.parameter("delay") >= 10 && fault.parameter("delay") <= 20, fault::toString);
                }
            }
        }
        assertEquals(Set.of("latency api>db", "kill api", "kill db", "clock_jump api", "clock_jump db"), struck);
    }

    @Test
    void inEverySeedAFaultMeetsAnOperationAndEachOnAnEdgeDoes() throws IOException {
        Scenario scenario = read(FILE.replace("count: 3", "count: 1").replace("1s..2s", "50ms..100ms"));
        for (long seed = 0; seed < 500; seed++) {
            Plan plan = Plan.of(scenario, seed);
            long at = plan.operations().getFirst().atMs();
            Map<Boolean, List<Fault>> meeting = plan.faults().stream()
                    .collect(Collectors.partitioningBy(
                            fault -> fault.startMs() <= at && at < fault.startMs() + fault.lengthMs()));
            assertTrue(
                    !meeting.get(true).isEmpty()
                            && meeting.get(false).stream().allMatch(fault -> fault.dependency() == null),
                    plan::toString);
        }
    }

    @Test
    void anotherDriverChangesNoFaultThatMeetsAnOperation() throws IOException {
        assertEquals(
                Plan.of(read(FILE), 7).faults(),
                Plan.of(read(FILE + "    other: {command: x, operations: {read: }}\n"), 7)
                        .faults());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        kill: ,       | kil: ,                       | line 11: x-ramet-sim.faults.families.kil: no running bundle
        kill: ,       | kill: {targets: [migrate]},  | none of the services that keep running
        kill: ,       | kill: {targets: [api>db]},   | strikes one service
        kill: ,       | stall: {targets: [api]},     | strikes an edge
        kill: ,       | kill: {delay: 1s},           | line 11: x-ramet-sim.faults.families.kill.delay is not supported
        2..6          | 6..2                         | from its least value
        2..6          | 2..999                       | between 0 and 200
        POST /pay     | pay                          | a route is a method and a path
        bank.example  | 10.0.0.1                     | has one host name
        bank.example  | "https://a.example:80": {GET /: {}}, bank.example | a port has one protocol
        command: x,   | java: x, command: x,         | either command or java
        """)
    void aMistakeIsNamed(String right, String wrong, String cause) {
        String message = assertThrows(RametException.class, () -> read(FILE.replace(right, wrong)))
                .getMessage();
        assertTrue(message.contains(cause), message);
    }

    @ParameterizedTest
    @CsvSource({
        "bank.example, 80, false",
        "bank.example:443, 443, true",
        "https://bank.example, 443, true",
        "https://bank.example:8443, 8443, true",
        "http://bank.example:443, 443, false"
    })
    void aHostsSchemeOrPortSaysWhetherItHasTls(String address, int port, boolean https) throws IOException {
        Scenario.Route route =
                read(FILE.replace("bank.example", '"' + address + '"')).world().getFirst();
        assertEquals(List.of("bank.example", port, https), List.of(route.host(), route.port(), route.https()));
    }

    @Test
    void shrinkingLeavesExactlyWhatMatters() {
        Random random = new Random(1);
        for (int round = 0; round < 300; round++) {
            List<Integer> all = IntStream.range(0, random.nextInt(20)).boxed().toList();
            List<Integer> needed =
                    all.stream().filter(_ -> random.nextInt(5) == 0).toList();
            assertEquals(needed, Shrinker.shrink(all, kept -> kept.containsAll(needed)));
        }
    }
}
