package dev.ramet.image.skopeo.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.image.Image;
import dev.ramet.support.Digests;
import dev.ramet.support.HostTool;
import dev.ramet.support.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RegistrySourceTest extends SourceFixture {
    private Process registry;
    private String address;

    @BeforeEach
    void startRegistry() throws Exception {
        shell("htpasswd -Bbc htpasswd user secret");
        Files.writeString(folder.resolve("registry.yml"), """
                version: 0.1
                storage: {filesystem: {rootdirectory: %1$s/registry}}
                http: {addr: "127.0.0.1:0"}
                auth: {htpasswd: {realm: test, path: %1$s/htpasswd}}
                """.formatted(folder));
        Path log = folder.resolve("registry.log");
        registry = new HostTool("docker-registry", "docker-registry")
                .command("serve", folder + "/registry.yml")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Matcher listening = Pattern.compile("listening on (127.0.0.1:\\d+)\"").matcher("");
        for (int tries = 0; !listening.reset(Files.readString(log)).find(); tries++) {
            assertTrue(tries < 1000 && registry.isAlive(), Files.readString(log));
            Thread.sleep(20);
        }
        address = listening.group(1);
        build("docker", "served");
        shell("skopeo login --tls-verify=false -u user -p secret " + address);
    }

    @AfterEach
    void stopRegistry() throws InterruptedException {
        registry.destroyForcibly().waitFor();
    }

    @Test
    void pullsWithTheCallersLogin() throws IOException {
        String name = address + "/app:1";
        shell("podman push -q --tls-verify=false --digestfile digest localhost/app " + name
                + "; mv auth.json login.json");
        assertRefused(name, "skopeo login " + address);
        shell("mv login.json auth.json");
        assertRefused(address + "/app:2", "no such image");

        Image image = store.resolve(name, caller);
        assertEquals("served", contentOf(image));
        assertEquals("SIGINT", image.config().stopSignal());
        assertEquals(Duration.ofSeconds(7), image.config().healthcheck().interval());
        assertEquals("Pulling " + name, finished.getFirst());

        finished.clear();
        assertEquals(
                image.id(),
                store.pull(address + "/app@" + Files.readString(folder.resolve("digest")), caller)
                        .id());
        assertEquals(List.of(), finished, "a stored image is not downloaded again");
    }

    @Test
    void pullsThisHostsImageFromAnIndexThroughTheCallersSettings() throws IOException {
        shell("""
                echo foreign > context/content; podman build -q --layers=false --format docker --arch s390x -t localhost/foreign context
                podman manifest create list
                for image in foreign app; do podman manifest add list containers-storage:localhost/$image; done
                podman manifest push -q --all --tls-verify=false list docker://""" + address + "/multi:latest");
        Files.writeString(folder.resolve("registries.conf"), """
                [[registry]]
                prefix = "127.0.0.1:1/alias"
                location = "%s"
                """.formatted(address));
        assertEquals("served", contentOf(store.resolve("127.0.0.1:1/alias/multi", caller)));
    }

    @Test
    void doesNotFetchAStoredBase() throws IOException {
        shell("""
                head -c 5M /dev/urandom > context/large; echo 'COPY large /' >> context/Containerfile
                podman build -q --layers=false --format docker -t localhost/base context
                printf 'FROM localhost/base\\nCOPY content /own' > context/Containerfile
                podman build -q --layers=false --format docker -t localhost/derived context
                for name in base derived; do podman push -q --tls-verify=false localhost/$name %s/app:$name; done
                """.formatted(address));
        Image base = store.resolve(address + "/app:base", caller);
        shell("find registry -name data -size +1M -delete");

        Image derived = store.resolve(address + "/app:derived", caller);

        assertTrue(Files.isSameFile(base.fileSystem(), derived.fileSystem()));
        assertEquals("served", shell("unsquashfs -cat '" + derived.upperTiers().getFirst() + "' own"));
        assertEquals(Duration.ofSeconds(7), derived.config().healthcheck().interval());
    }

    @Test
    void aCorruptLayerLeavesNothing() throws IOException {
        shell("podman push -q --tls-verify=false localhost/app " + address + "/app");
        String manifest = shell("skopeo inspect --tls-verify=false --raw docker://" + address + "/app");
        String hex = Digests.hex(
                Json.MAPPER.readTree(manifest).at("/layers/0/digest").asText());
        Path blob = folder.resolve(
                "registry/docker/registry/v2/blobs/sha256/%s/%s/data".formatted(hex.substring(0, 2), hex));
        byte[] bytes = Files.readAllBytes(blob);
        bytes[bytes.length / 2] ^= 1;
        Files.write(blob, bytes);
        assertRefused(address + "/app", hex);
    }
}
