package dev.ramet.storage.overlay.internal;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.linux.SparseFiles;
import dev.ramet.support.HostTool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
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

    /** The layers are written by QEMU's own tool, and the model is a plain array. */
    @Test
    void layersFlattenAndMergeToWhatQemuWroteIntoThem(@TempDir Path folder) throws IOException {
        Random random = new Random(3);
        byte[] model = new byte[64 * Qcow2.CLUSTER];
        random.nextBytes(model);
        Path raw = Files.write(folder.resolve("raw"), model);
        Path base = Files.copy(raw, folder.resolve("base"));
        List<Path> layers = new ArrayList<>();
        for (int number = 1; number <= 3; number++) {
            Path layer = folder.resolve("layer" + number);
            layers.add(layer);
            Qcow2.createEmpty(layer, model.length);
            List<String> arguments = new ArrayList<>();
            for (int write = 0; write < 20; write++) {
                int at = random.nextInt(64) * Qcow2.CLUSTER;
                int value = random.nextInt(3);
                Arrays.fill(model, at, at + Qcow2.CLUSTER, (byte) value);
                arguments.addAll(List.of(
                        "-c", "write %s %d %d".formatted(value == 0 ? "-z" : "-P " + value, at, Qcow2.CLUSTER)));
            }
            // Without a backing file, QEMU would leave zeros unallocated.
            arguments.addAll(List.of(
                    "--image-opts",
                    "driver=qcow2,file.filename=%s,backing.driver=raw,backing.file.filename=%s".formatted(layer, raw)));
            run("qemu-io", arguments.toArray(String[]::new));
            Qcow2Reader.apply(layer, raw, model.length);
            assertArrayEquals(model, Files.readAllBytes(raw));
        }
        Path merged = folder.resolve("merged");
        Qcow2.merge(layers, merged, model.length);
        assertTrue(run("qemu-img", "check", merged.toString()).contains("No errors"));
        run(
                "qemu-img",
                "compare",
                "--image-opts",
                "driver=raw,file.filename=" + raw,
                "driver=qcow2,file.filename=%s,backing.driver=raw,backing.file.filename=%s".formatted(merged, base));
        assertThrows(IOException.class, () -> Qcow2Reader.apply(raw, folder.resolve("layer1"), model.length));
    }

    private static String run(String tool, String... arguments) {
        return new HostTool(tool, "qemu-utils").run(Duration.ofMinutes(1), arguments);
    }
}
