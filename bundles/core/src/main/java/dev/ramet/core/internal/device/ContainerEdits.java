package dev.ramet.core.internal.device;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.support.Json;
import dev.ramet.support.RawText;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What a CDI spec asks for a container that gets all of its devices. The paths of the "host" are the guest's own. */
record ContainerEdits(List<String> environment, List<Exposure> exposures) {
    private static final int MAX_EDITS = 1000;
    private static final Set<String> SUPPORTED = Set.of("env", "deviceNodes", "mounts");

    /** A file, folder or device node. A mount is read-only unless its options say {@code rw}. */
    record Exposure(String source, String target, boolean writable) {}

    static ContainerEdits parse(byte[] spec) {
        JsonNode tree;
        try {
            tree = Json.MAPPER.readTree(spec);
        } catch (IOException e) {
            throw refusal("is not JSON");
        }
        if (!tree.isMissingNode() && !tree.has("cdiVersion")) {
            throw refusal("has no cdiVersion");
        }
        Set<String> environment = new LinkedHashSet<>();
        Set<Exposure> exposures = new LinkedHashSet<>();
        Stream.concat(Stream.of(tree), tree.path("devices").valueStream())
                .map(owner -> owner.path("containerEdits"))
                .forEach(edits -> collect(edits, environment, exposures));
        if (environment.size() + exposures.size() > MAX_EDITS) {
            throw refusal("has over " + MAX_EDITS + " edits");
        }
        return new ContainerEdits(List.copyOf(environment), List.copyOf(exposures));
    }

    private static void collect(JsonNode edits, Set<String> environment, Set<Exposure> exposures) {
        edits.forEachEntry((kind, value) -> {
            if (!SUPPORTED.contains(kind) && !value.isEmpty()) {
                throw refusal("asks for " + RawText.tame(kind) + "; only env, deviceNodes and mounts are applied");
            }
        });
        for (JsonNode variable : edits.path("env")) {
            if (variable.asText().indexOf('=') < 1) {
                throw refusal("has a variable that is not NAME=VALUE");
            }
            environment.add(variable.asText());
        }
        for (JsonNode node : edits.path("deviceNodes")) {
            exposures.add(
                    new Exposure(path(node, node.has("hostPath") ? "hostPath" : "path"), path(node, "path"), true));
        }
        for (JsonNode mount : edits.path("mounts")) {
            boolean writable = mount.path("options")
                    .valueStream()
                    .anyMatch(option -> option.asText().equals("rw"));
            exposures.add(new Exposure(path(mount, "hostPath"), path(mount, "containerPath"), writable));
        }
    }

    private static String path(JsonNode edit, String key) {
        String path = edit.path(key).asText();
        if (!path.startsWith("/")) {
            throw refusal("has a " + key + " that is not an absolute path");
        }
        return path;
    }

    private static RametException refusal(String fault) {
        return new RametException("the GPU driver's CDI spec " + fault);
    }
}
