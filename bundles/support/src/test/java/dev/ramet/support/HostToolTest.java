package dev.ramet.support;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostToolTest {
    @Test
    void theCallersPathIsSearchedInOrderAndAlone(@TempDir Path folder) throws IOException {
        Path first = Files.createDirectories(folder.resolve("first/sh")).getParent();
        Path second = Files.createDirectory(folder.resolve("second"));
        Path own = Files.copy(Path.of("/bin/sh"), second.resolve("sh"));
        HostTool shell = new HostTool("sh", "dash");

        assertEquals(
                own,
                shell.onPathOf(callerWith(first + ":" + second + ":/bin"))
                        .orElseThrow()
                        .path());
        assertEquals(Optional.empty(), shell.onPathOf(callerWith(first + "::.")));
    }

    private static Caller callerWith(String path) {
        return new Caller(Path.of("/bin"), Map.of("PATH", path), Progress.SILENT);
    }
}
