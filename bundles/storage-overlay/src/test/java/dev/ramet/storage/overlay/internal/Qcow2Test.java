package dev.ramet.storage.overlay.internal;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.linux.SparseFiles;
import dev.ramet.support.HostTool;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class Qcow2Test {
    @ParameterizedTest
    @ValueSource(longs = {1, 32, 4096})
    void qemuFindsAnEmptyLayerSoundBeforeAndAfterAWrite(long gibibytes, @TempDir Path folder) throws IOException {
        Path layer = folder.resolve("layer");
        Qcow2.createEmpty(layer, gibibytes << 30);
        assertTrue(SparseFiles.allocatedBytes(layer) <= 16 * 1024);

        String check = run("qemu-img", "check", layer.toString());
        run("qemu-io", "-c", "write -P 7 " + ((gibibytes << 30) - 512) + " 512", layer.toString());
        assertTrue(check.contains("No errors"), check);
        assertTrue(run("qemu-img", "check", layer.toString()).contains("No errors"));
    }

    private static String run(String tool, String... arguments) {
        return new HostTool(tool, "qemu-utils").run(Duration.ofMinutes(1), arguments);
    }
}
