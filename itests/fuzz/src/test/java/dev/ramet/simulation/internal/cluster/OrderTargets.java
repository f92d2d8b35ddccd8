package dev.ramet.simulation.internal.cluster;

import static dev.ramet.fuzz.Target.latin;

import dev.ramet.fuzz.Scratch;
import dev.ramet.fuzz.Stored;
import dev.ramet.fuzz.Target;
import dev.ramet.simulation.internal.SimulationTargets;
import dev.ramet.simulation.internal.file.SimFile;
import dev.ramet.support.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

public final class OrderTargets {
    private OrderTargets() {}

    public static List<Target> all() throws IOException {
        SimFile file = SimulationTargets.read(latin(SimulationTargets.SCENARIO));
        Path folder = file.path().getParent();
        Order order = new Order(
                file.system().withDirectory(Path.of("project")),
                file.text(),
                List.of(1L, 2L),
                "file",
                false,
                List.of(new Order.ProjectFile("input", "", true)));
        order.pack(folder, folder);
        byte[] seed = Json.MAPPER.writeValueAsBytes(
                Json.MAPPER.readTree(folder.resolve("order.json").toFile()));
        return List.of(
                Target.ofBytes("sweep-orders", OrderTargets::unpack, seed).refusingWith(IOException.class));
    }

    private static void unpack(byte[] input) throws Exception {
        Path file = Scratch.file(input);
        Path folder = file.resolveSibling("out");
        Order order = Order.unpack(
                Zips.write(Map.of("order.json", file, "project/input", file), file.resolveSibling("zip")), folder);
        Stored.assertWhole(order);
        order.file(folder, SimulationTargets.FAMILIES);
    }
}
