package dev.ramet.oci.tar;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.support.HostTool;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TarReaderTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--format=gnu",
                "--format=posix --sparse-version=0.0",
                "--format=posix --sparse-version=0.1",
                "--format=posix --sparse-version=1.0"
            })
    void readsWhatGnuTarWrites(String format) throws IOException {
        // Enough parts for the old GNU map to spill out of its header.
        try (RandomAccessFile sparse =
                new RandomAccessFile(folder.resolve("sparse").toFile(), "rw")) {
            for (int part = 1; part <= 30; part++) {
                sparse.seek(part * 65_536L);
                sparse.writeInt(part);
            }
            sparse.setLength(3 << 20);
        }
        shell("name=$(printf 'caf\\351%0150d' 0); ln -s \"$name\" link; echo hi > \"$name\"; chmod 7751 \"$name\";"
                + "tar -cSf out.tar --owner=:4000000000 --group=:3000000 " + format + " sparse \"$name\" link");
        assertTrue(Files.size(folder.resolve("out.tar")) < 1 << 20, "the holes are not stored");

        try (InputStream in = Files.newInputStream(folder.resolve("out.tar"))) {
            TarReader reader = new TarReader(in);
            assertEquals("sparse", reader.next().path());
            assertArrayEquals(
                    Files.readAllBytes(folder.resolve("sparse")),
                    reader.content().readAllBytes());
            TarEntry file = reader.next();
            assertEquals("café" + "0".repeat(150), file.path());
            assertEquals(07751, file.metadata().mode());
            assertEquals(4_000_000_000L, file.metadata().uid());
            assertEquals(3_000_000, file.metadata().gid());
            assertEquals(file.path(), reader.next().metadata().linkTarget());
            assertNull(reader.next());
        }
    }

    @Test
    void acceptsAMissingEndMarkerButNotMissingContent() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new TarWriter(bytes).add("file", Metadata.file(0644, 3), new ByteArrayInputStream(new byte[3]));

        assertEquals(1, count(Arrays.copyOf(bytes.toByteArray(), 515)));
        assertThrows(EOFException.class, () -> count(Arrays.copyOf(bytes.toByteArray(), 514)));
        assertThrows(EOFException.class, () -> count(Arrays.copyOf(bytes.toByteArray(), 400)));
    }

    @Test
    void damageIsOnlyEverAnIoException() throws IOException {
        shell("truncate -s 1M sparse; echo end >> sparse; tar -cSf out.tar --format=posix sparse sparse");
        byte[] good = Files.readAllBytes(folder.resolve("out.tar"));
        Random random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 3000; round++) {
            byte[] damaged = good.clone();
            damaged[512 + random.nextInt(3) * 512 + random.nextInt(160)] =
                    (byte) "0189 -=.\nx".charAt(random.nextInt(10));
            try {
                count(damaged);
            } catch (IOException e) {
                refused++;
            }
        }
        assertTrue(refused > 1000, "refused " + refused);
    }

    private static int count(byte[] tar) throws IOException {
        TarReader reader = new TarReader(new ByteArrayInputStream(tar));
        int count = 0;
        while (reader.next() != null) {
            count++;
        }
        return count;
    }

    private void shell(String script) {
        HostTool sh = new HostTool("sh", "dash");
        sh.run(sh.command("-ec", script).directory(folder.toFile()), Duration.ofSeconds(30));
    }
}
