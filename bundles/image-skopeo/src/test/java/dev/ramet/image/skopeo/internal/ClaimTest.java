package dev.ramet.image.skopeo.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClaimTest {
    @ParameterizedTest
    @ValueSource(strings = {"builtin/busybox", "localhost/app", "docker://localhost/app", "--help", "dir:/etc"})
    void someNamesNeverGoToARegistry(String reference) {
        assertEquals(Optional.empty(), new RegistrySource().claim(reference));
    }

    @Test
    void localhostWithAPortIsARegistry() {
        assertEquals(Optional.empty(), new PodmanSource().claim("localhost:5000/app"));
        assertEquals(
                Optional.of("localhost:5000/app:latest"), new RegistrySource().claim("docker://localhost:5000/app"));
    }
}
