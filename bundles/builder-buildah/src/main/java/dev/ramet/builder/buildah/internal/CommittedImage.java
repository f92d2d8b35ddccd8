package dev.ramet.builder.buildah.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.Json;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The configuration of an image that runs as a VM does. */
final class CommittedImage {
    private CommittedImage() {}

    /** @param base that of the VM's image, or an empty one if the image has been removed */
    static ObjectNode configuration(VmSpec vm, ObjectNode base, String author) {
        ProcessSpec process = vm.workload().process();
        ObjectNode config = base.withObjectProperty("config");
        List<String> entrypoint =
                config.path("Entrypoint").valueStream().map(JsonNode::asText).toList();
        int split = Collections.indexOfSubList(process.arguments(), entrypoint) == 0 ? entrypoint.size() : 0;
        Map<String, String> labels = new TreeMap<>(vm.labels());
        // They say which token the VM belongs to, and an image is passed on to others.
        labels.keySet().removeIf(key -> key.startsWith(VmSpec.REQUEST_LABELS));
        config.put("User", process.user()).put("WorkingDir", process.workingDirectory());
        Map.of(
                        "Entrypoint", process.arguments().subList(0, split),
                        "Cmd",
                                process.arguments()
                                        .subList(split, process.arguments().size()),
                        "Env",
                                process.environment().stream()
                                        .filter(entry -> !entry.equals("container=ramet"))
                                        .toList(),
                        "Labels", labels)
                .forEach((key, value) -> config.set(key, Json.MAPPER.valueToTree(value)));
        vm.ports()
                .forEach(port -> config.withObjectProperty("ExposedPorts")
                        .putObject(port.guestPort() + "/" + port.protocol().word()));
        return base.put("architecture", vm.machine().guestArchitecture().word())
                .put("os", "linux")
                .put("author", author)
                .put("created", Instant.now().toString());
    }
}
