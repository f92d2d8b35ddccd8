package dev.ramet.linux;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SparseFilesTest {
    private static final int PAGE = SparseFiles.PAGE_BYTES;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void aCopyIsEqualAndHasHolesForZeros(int seed) throws IOException {
        Random random = new Random(seed);
        byte[] content = new byte[300 * PAGE + random.nextInt(PAGE)];
        random.ints(20, 0, content.length).forEach(index -> content[index] = 1);
        content[content.length - 1] = (byte) (seed % 2);
        SparseFiles.copy(Files.write(folder.resolve("dense"), content), folder.resolve("first"));
        SparseFiles.copy(folder.resolve("first"), folder.resolve("second"));

        assertArrayEquals(content, Files.readAllBytes(folder.resolve("second")));
        assertTrue(SparseFiles.allocatedBytes(folder.resolve("second")) <= 30 * PAGE);
    }

    @Test
    void aPrivateMappingIsItsFileUnderItsOwnWritesZerosIncluded() throws IOException {
        byte[] content = new byte[200 * PAGE];
        Arrays.fill(content, 0, 100 * PAGE, (byte) 1);
        Path backing = Files.write(folder.resolve("backing"), content);
        try (Arena arena = Arena.ofConfined();
                FileChannel file = FileChannel.open(backing, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            MemorySegment memory = file.map(FileChannel.MapMode.PRIVATE, 0, content.length, arena);
            memory.asSlice(3 * PAGE, 2 * PAGE).fill((byte) 0);
            memory.asSlice(63 * PAGE + 5, PAGE).fill((byte) 2);
            memory.asSlice(199 * PAGE, 10).fill((byte) 3);
            new PrivateMapping(ProcessHandle.current().pid(), memory.address(), content.length, backing)
                    .copyTo(folder.resolve("copy"));

            assertArrayEquals(memory.toArray(ValueLayout.JAVA_BYTE), Files.readAllBytes(folder.resolve("copy")));
            assertArrayEquals(content, Files.readAllBytes(backing));
        }
    }
}
