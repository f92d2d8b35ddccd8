package dev.ramet.oci;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImageNameTest {
    @ParameterizedTest
    @CsvSource({
        "alpine, docker.io/library/alpine:latest",
        "postgres:15.4, docker.io/library/postgres:15.4",
        "team/my_app--x, docker.io/team/my_app--x:latest",
        "index.docker.io/alpine, docker.io/library/alpine:latest",
        "localhost/app, localhost/app:latest",
        "localhost:5000, docker.io/library/localhost:5000",
        "localhost:5000/a/b:c, localhost:5000/a/b:c",
        "[::1]:5000/app, [::1]:5000/app:latest"
    })
    void completesNamesAsDockerDoes(String given, String full) {
        assertEquals(full, ImageName.parse(given).orElseThrow().toString());
    }

    @Test
    void aDigestOverridesATag() {
        String digest = "@sha256:" + "a".repeat(64);
        assertEquals(
                "docker.io/library/app" + digest,
                ImageName.parse("app:1" + digest).orElseThrow().toString());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "-x",
                "--help.a/b",
                "App",
                "a b",
                "a//b",
                "a/../b",
                "a:",
                "a:-b",
                "a@sha256:12",
                "dir:/etc",
                "./a",
                "a\n"
            })
    void refusesWhatIsNoName(String text) {
        assertEquals(Optional.empty(), ImageName.parse(text));
    }
}
