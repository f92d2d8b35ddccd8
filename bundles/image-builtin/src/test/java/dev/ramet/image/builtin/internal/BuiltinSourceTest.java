package dev.ramet.image.builtin.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BuiltinSourceTest {
    @TempDir
    Path folder;

    record TestHome(Path state, Path cache, Path libexec) implements Home {}

    @Test
    void givesTheSameWorkingImageInEveryHome() throws IOException {
        Image image = resolve("one", new BuiltinSource(), "builtin/busybox");
        Image again = resolve("two", new BuiltinSource(), "builtin/busybox:latest");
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
        Path program = Files.copy(new HostTool("busybox", "busybox-static").path(), folder.resolve("busybox"));
        BuiltinSource source = new BuiltinSource(new HostTool(program.toString(), "busybox-static"));
        Image before = resolve("home", source, "builtin/busybox");
        Files.write(program, new byte[1], StandardOpenOption.APPEND);
        assertNotEquals(before.id(), resolve("home", source, "builtin/busybox").id());
    }

    @Test
    void saysWhatIsWrong() {
        BuiltinSource dynamic = new BuiltinSource(new HostTool("ls", "busybox-static"));
        String message = assertThrows(RametException.class, () -> resolve("home", dynamic, "builtin/busybox"))
                .getMessage();
        assertTrue(message.contains("not statically linked\nFix: sudo apt-get install busybox-static"), message);
        message = assertThrows(RametException.class, () -> resolve("home", new BuiltinSource(), "builtin/alpine"))
                .getMessage();
        assertTrue(message.contains("the only built-in image is builtin/busybox"), message);
    }

    private Image resolve(String home, BuiltinSource source, String reference) throws IOException {
        try (ImageStore store = new ImageStore(new TestHome(folder.resolve(home), folder, folder))) {
            store.addSource(source, Map.of());
            return store.resolve(reference, new Caller(folder, Map.of(), Progress.SILENT));
        }
    }
}
