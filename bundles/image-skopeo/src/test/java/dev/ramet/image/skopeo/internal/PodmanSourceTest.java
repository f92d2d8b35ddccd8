package dev.ramet.image.skopeo.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.api.image.Image;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class PodmanSourceTest extends SourceFixture {
    @Test
    void followsWhatPodmanBuilds() throws IOException {
        assertRefused("localhost/app", "was not found");

        build("docker", "first");
        Image first = store.resolve("localhost/app", caller);
        assertEquals("first", contentOf(first));
        assertEquals(List.of("/check"), first.config().healthcheck().command());

        build("oci", "second");
        Image second = store.resolve("localhost/app", caller);
        assertEquals("second", contentOf(second));

        shell("podman rmi localhost/app");
        assertEquals(second, store.resolve("localhost/app", caller));
    }
}
