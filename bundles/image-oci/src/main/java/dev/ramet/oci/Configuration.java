package dev.ramet.oci;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.Architecture;
import dev.ramet.api.image.ImageConfig;
import dev.ramet.api.image.ImageHealthcheck;
import dev.ramet.support.Digests;
import dev.ramet.support.syntax.HealthSyntax;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An image's configuration document, in OCI's or Docker's format. */
public final class Configuration {
    private final byte[] content;
    private final JsonNode tree;

    public Configuration(byte[] content) throws IOException {
        this.content = content.clone();
        this.tree = Documents.parse("the configuration", content);
        if (!tree.isObject()) {
            throw new IOException("the configuration is not a JSON object");
        }
    }

    public byte[] content() {
        return content.clone();
    }

    /** The image's id. It covers the layers too, as the document lists their digests. */
    public String id() {
        return Digests.of(content);
    }

    public ImageConfig settings() {
        JsonNode config = tree.path("config");
        Map<String, String> labels = new HashMap<>();
        config.path("Labels").forEachEntry((key, value) -> labels.put(key, value.asText("")));
        return new ImageConfig(
                Documents.strings(config.path("Entrypoint")),
                Documents.strings(config.path("Cmd")),
                Documents.strings(config.path("Env")).stream()
                        .filter(entry -> entry.indexOf('=') > 0)
                        .toList(),
                Documents.text(config, "WorkingDir"),
                Documents.text(config, "User"),
                Documents.text(config, "StopSignal"),
                labels,
                healthcheck(config.path("Healthcheck")),
                keys(config.path("ExposedPorts")),
                keys(config.path("Volumes")));
    }

    private static List<String> keys(JsonNode set) {
        return set.propertyStream().map(Map.Entry::getKey).toList();
    }

    /** Refuses an image of another architecture. One that names none fits any. */
    public void require(Architecture architecture) throws IOException {
        Platform platform = Platform.of(tree);
        if (!platform.fits(architecture)) {
            throw Platform.mismatch(List.of(platform), architecture);
        }
    }

    /** The host's, if it names none. */
    public Architecture architecture() {
        return Architecture.named(Platform.of(tree).architecture()).orElse(Architecture.HOST);
    }

    public List<String> diffIds() {
        return Documents.strings(tree.path("rootfs").path("diff_ids"));
    }

    private static @Nullable ImageHealthcheck healthcheck(JsonNode check) {
        List<String> test = Documents.strings(check.path("Test"));
        // An image with a test of another kind still runs, with no check.
        List<String> command = test.size() > 1 && test.getFirst().matches("CMD(-SHELL)?")
                ? HealthSyntax.test(test).check()
                : List.of();
        return command.isEmpty()
                ? null
                : new ImageHealthcheck(
                        command,
                        duration(check.path("Interval")),
                        duration(check.path("Timeout")),
                        duration(check.path("StartPeriod")),
                        duration(check.path("StartInterval")),
                        Math.max(0, check.path("Retries").asInt()));
    }

    private static Duration duration(JsonNode nanoseconds) {
        return Duration.ofNanos(Math.max(0, nanoseconds.asLong()));
    }
}
