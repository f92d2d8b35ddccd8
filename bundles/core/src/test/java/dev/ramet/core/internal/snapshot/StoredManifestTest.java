package dev.ramet.core.internal.snapshot;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.core.internal.vm.LaterFields;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Digests;
import dev.ramet.support.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A manifest and a digest as format 1 made them. They must hold in every later release. */
class StoredManifestTest {
    private static final Path SAMPLE = Path.of("src/test/resources/manifest-format-1.json");

    @Test
    void formatOneOpensWhole(@TempDir Path folder) throws IOException {
        Manifest.FORMAT.write(folder.resolve("copy"), Manifest.FORMAT.read(SAMPLE));
        ObjectNode expected = ((ObjectNode) Json.MAPPER.readTree(SAMPLE.toFile()))
                .putNull("cpu_model")
                .putNull("cache_key")
                .putNull("pause");
        LaterFields.addTo(expected.withObjectProperty("blueprint"));
        assertEquals(
                expected,
                ((ObjectNode) Json.MAPPER.readTree(folder.resolve("copy").toFile())).without("check"));
    }

    @Test
    void aDigestCoversSizeOffsetsAndContentAsDocumented(@TempDir Path folder) throws IOException {
        byte[] content = new byte[2 * 4096 + 3];
        content[content.length - 1] = 7;
        byte[] hashed = ByteBuffer.allocate(19)
                .putLong(content.length)
                .putLong(8192)
                .put(new byte[] {0, 0, 7})
                .array();
        assertEquals(Digests.of(hashed), FileDigests.of(Files.write(folder.resolve("dense"), content)));
        SparseFiles.copy(folder.resolve("dense"), folder.resolve("sparse"));
        assertEquals(Digests.of(hashed), FileDigests.of(folder.resolve("sparse")));
    }
}
