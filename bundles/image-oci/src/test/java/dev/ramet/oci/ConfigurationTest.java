package dev.ramet.oci;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.api.image.ImageConfig;
import dev.ramet.api.image.ImageHealthcheck;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigurationTest {
    @Test
    void readsEverySetting() throws IOException {
        assertEquals(
                new ImageConfig(
                        List.of("/init"),
                        List.of("a", "b"),
                        List.of("A=1=2"),
                        "/work",
                        "app:5",
                        "SIGINT",
                        Map.of("k", "v"),
                        new ImageHealthcheck(
                                List.of("/bin/sh", "-c", "test -e /up"),
                                Duration.ofSeconds(5),
                                Duration.ZERO,
                                Duration.ofMillis(1),
                                Duration.ofMillis(2),
                                4),
                        List.of("80/tcp"),
                        List.of("/data")),
                settings("""
                        {"Entrypoint": "/init", "Cmd": ["a", "b"], "Env": ["A=1=2", "junk"], "WorkingDir": "/work",
                         "Volumes": {"/data": {}}, "ExposedPorts": {"80/tcp": {}}, "User": "app:5", "StopSignal": "SIGINT", "Labels": {"k": "v"},
                         "Healthcheck": {"Test": ["CMD-SHELL", "test -e /up"], "Interval": 5000000000,
                                         "StartPeriod": 1000000, "StartInterval": 2000000, "Retries": 4}}"""));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "null",
                "{\"Cmd\": null, \"User\": null, \"Labels\": null}",
                "{\"Healthcheck\": {\"Test\": [\"NONE\"]}}"
            })
    void whatIsUnsetIsEmpty(String config) throws IOException {
        assertEquals(
                new ImageConfig(List.of(), List.of(), List.of(), "", "", "", Map.of(), null, List.of(), List.of()),
                settings(config));
    }

    private static ImageConfig settings(String config) throws IOException {
        return new Configuration(("{\"config\": " + config + "}").getBytes(UTF_8)).settings();
    }
}
