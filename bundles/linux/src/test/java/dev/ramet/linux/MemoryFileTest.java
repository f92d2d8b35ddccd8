package dev.ramet.linux;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class MemoryFileTest {
    @Test
    void aSecondCloseSparesTheFileThatHasGotItsNumber() throws IOException {
        MemoryFile first = new MemoryFile(new byte[] {1});
        first.close();
        try (MemoryFile second = new MemoryFile(new byte[] {2})) {
            first.close();
            assertArrayEquals(new byte[] {2}, Files.readAllBytes(second.path()));
        }
    }
}
