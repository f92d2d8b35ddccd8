package dev.ramet.image.builtin.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.Architecture;
import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.image.Image;
import dev.ramet.image.store.internal.ImageStore;
import dev.ramet.support.HostTool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BuiltinSourceTest {
    @TempDir
    Path folder;

    record TestHome(Path state, Path cache, Path libexec) implements Home {}

    @BeforeEach
    void install() throws IOException {
        for (Architecture architecture : Architecture.values()) {
            Files.copy(
                    Path.of("/bin/busybox"),
                    Files.createDirectories(folder.resolve("guest", architecture.word()))
                            .resolve("busybox"));
        }
    }

    @Test
    void givesTheSameWorkingImageInEveryHome() throws IOException {
        Image image = resolve("one", "builtin/busybox");
        Image again = resolve("two", "builtin/busybox:latest");
        assertEquals(image.id(), again.id());
        assertEquals(-1, Files.mismatch(image.fileSystem(), again.fileSystem()));
        assertEquals(List.of("builtin/busybox"), again.names());
        assertEquals(List.of("sh"), image.config().command());

        Duration deadline = Duration.ofSeconds(30);
        Path root = folder.resolve("root");
        new HostTool("unsquashfs", "squashfs-tools")
                .run(deadline, "-d", root.toString(), image.fileSystem().toString());
        assertEquals(
                "root\nnobody",
                new HostTool(root + "/usr/bin/cut", "").run(deadline, "-d:", "-f1", root + "/etc/passwd"));
    }

    @Test
    void followsAnUpgradeOfTheProgram() throws IOException {
        Image before = resolve("home", "builtin/busybox");
        Files.write(
                folder.resolve("guest", Architecture.HOST.word(), "busybox"), new byte[1], StandardOpenOption.APPEND);
        assertNotEquals(before.id(), resolve("home", "builtin/busybox").id());
    }

    @Test
    void saysWhatIsWrong() {
        String message = assertThrows(RametException.class, () -> resolve("home", "builtin/alpine"))
                .getMessage();
        assertTrue(message.contains("the only built-in image is builtin/busybox"), message);
    }

    private Image resolve(String name, String reference) throws IOException {
        Home home = new TestHome(folder.resolve(name), folder, folder);
        try (ImageStore store = new ImageStore(home)) {
            store.addSource(new BuiltinSource(home), Map.of());
            return store.resolve(reference, new Caller(folder, Map.of(), Progress.SILENT));
        }
    }
}
