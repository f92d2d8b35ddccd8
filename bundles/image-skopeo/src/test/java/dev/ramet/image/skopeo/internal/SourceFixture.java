package dev.ramet.image.skopeo.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.image.Image;
import dev.ramet.image.store.internal.ImageStore;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A store with both sources, and a caller whose Podman store and logins are in the test's folder. */
abstract class SourceFixture {
    @TempDir
    Path folder;

    ImageStore store;
    Caller caller;
    final List<String> finished = new CopyOnWriteArrayList<>();

    record TestHome(Path state, Path cache, Path libexec) implements Home {}

    @BeforeEach
    void openStore() throws IOException {
        store = new ImageStore(new TestHome(folder.resolve("home"), folder, folder));
        store.addSource(new RegistrySource(), Map.of());
        store.addSource(new PodmanSource(), Map.of());
        Files.writeString(folder.resolve("storage.conf"), """
                [storage]
                driver = "vfs"
                graphroot = "%1$s/podman"
                rootless_storage_path = "%1$s/podman"
                runroot = "%1$s/run"
                """.formatted(folder));
        Files.writeString(folder.resolve("containers.conf"), """
                [engine]
                runtime = "runc"
                cgroup_manager = "cgroupfs"
                events_logger = "none"
                """);
        Files.writeString(folder.resolve("registries.conf"), "");
        Map<String, String> environment = Map.of(
                "PATH", System.getenv("PATH"),
                "HOME", folder.toString(),
                "CONTAINERS_STORAGE_CONF", folder + "/storage.conf",
                "CONTAINERS_CONF", folder + "/containers.conf",
                "CONTAINERS_REGISTRIES_CONF", folder + "/registries.conf",
                "REGISTRY_AUTH_FILE", folder + "/auth.json");
        caller = new Caller(folder, environment, new Progress() {
            @Override
            public void notice(String line) {}

            @Override
            public void advance(String task, long doneBytes, long totalBytes) {
                if (doneBytes == totalBytes) {
                    finished.add(task);
                }
            }
        });
    }

    String shell(String script) {
        HostTool sh = new HostTool("sh", "dash");
        return sh.run(CallerCommand.of(sh, caller, "-ec", script), Duration.ofMinutes(1));
    }

    /** Builds {@code localhost/app}, with a health check if the format can hold one. */
    void build(String format, String content) throws IOException {
        Path context = Files.createDirectories(folder.resolve("context"));
        Files.writeString(context.resolve("content"), content);
        Files.writeString(context.resolve("Containerfile"), """
                FROM scratch
                COPY content /
                STOPSIGNAL SIGINT
                HEALTHCHECK --interval=7s CMD ["/check"]
                """);
        shell("podman build -q --layers=false --format " + format + " -t localhost/app context");
    }

    String contentOf(Image image) {
        return shell("unsquashfs -cat " + image.fileSystem() + " content");
    }

    void assertRefused(String reference, String reason) throws IOException {
        String message = assertThrows(RametException.class, () -> store.pull(reference, caller))
                .getMessage();
        assertTrue(message.contains(reason), message);
        assertEquals(List.of(), store.list());
        assertEquals(List.of(), Folders.list(folder.resolve("home/images/scratch")));
    }
}
