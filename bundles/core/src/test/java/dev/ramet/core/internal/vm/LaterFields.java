package dev.ramet.core.internal.vm;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.hypervisor.MemoryOptions;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.vm.Limits;
import dev.ramet.api.vm.Tuning;
import dev.ramet.support.Json;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** What a stored blueprint means by the fields that it lacks. */
public final class LaterFields {
    private LaterFields() {}

    public static void addTo(ObjectNode blueprint) throws IOException {
        blueprint.putNull("gpus").putNull("stop_timeout");
        blueprint.withObjectProperty("health").put("interval", "PT0S").put("start_interval", "PT0S");
        blueprint.withObjectProperty("backends").putArray("options");
        blueprint.setAll((ObjectNode) Json.MAPPER.readTree(Json.MAPPER.writeValueAsString(Map.of(
                "caching",
                "none",
                "limits",
                Limits.NONE,
                "memory",
                MemoryOptions.PLAIN,
                "network",
                NetworkSpec.PLAIN,
                "mounts",
                List.of(),
                "restore_hook",
                List.of(),
                "tuning",
                new Tuning(List.of(), Map.of())))));
    }
}
