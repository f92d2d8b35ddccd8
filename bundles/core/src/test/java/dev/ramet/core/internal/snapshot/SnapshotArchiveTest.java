package dev.ramet.core.internal.snapshot;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStream;
import dev.ramet.api.Progress;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Digests;
import dev.ramet.support.Folders;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnapshotArchiveTest {
    @TempDir
    Path folder;

    /** Laid out from the manual's words, and so what every later release must read. */
    @Test
    void formatOneOpensWhole() throws IOException {
        Path out = read(archive(1, 3, "memory", 8195, 8192));
        byte[] expected = new byte[8195];
        expected[8192] = 1;
        expected[8193] = 2;
        expected[8194] = 3;
        assertArrayEquals(expected, Files.readAllBytes(out.resolve("memory")));
    }

    @Test
    void everyCutAndEveryChangedByteIsRefused() throws IOException {
        Path source = Files.createDirectory(folder.resolve("source"));
        SparseFiles.copy(
                Files.writeString(folder.resolve("dense"), "\0".repeat(20_000) + "end"), source.resolve("file"));
        SnapshotArchive.write(source, folder.resolve("whole"), "", Progress.SILENT);
        byte[] whole = Files.readAllBytes(folder.resolve("whole"));
        assertEquals(-1, Files.mismatch(source.resolve("file"), read(whole).resolve("file")));
        for (int at = 0; at < whole.length; at++) {
            byte[] changed = whole.clone();
            changed[at] ^= 1;
            for (byte[] bad : List.of(changed, Arrays.copyOf(whole, at))) {
                assertThrows(IOException.class, () -> read(bad));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "2, 3, memory, 3, 0, upgrade Ramet",
        "1, 3, ../escape, 3, 0, malformed",
        "1, 3, 'a,b', 3, 0, malformed",
        "1, 3, memory, 2, 0, malformed",
        "1, 3, memory, 8192, -4096, malformed",
        "1, 2, memory, 3, 0, malformed",
        "1, 9000000000000000000, memory, 3, 0, the home has",
    })
    void aCraftedOneWithARightDigestIsRefused(
            int version, long total, String name, long size, long offset, String cause) {
        String message = assertThrows(IOException.class, () -> read(archive(version, total, name, size, offset)))
                .getMessage();
        assertTrue(message.contains(cause), message);
        assertFalse(Files.exists(folder.resolve("escape")));
    }

    @Test
    void randomChangesUnderARightDigestAreReadOrRefused() throws IOException {
        byte[] sound = archive(1, 3, "memory", 8195, 8192);
        byte[] body = new ZstdInputStream(new ByteArrayInputStream(sound, 18, sound.length - 18 - 32)).readAllBytes();
        Random random = new Random(9);
        int refused = 0;
        for (int round = 0; round < 1000; round++) {
            byte[] changed = Arrays.copyOf(body, body.length + random.nextInt(2) * random.nextInt(-8, 8));
            changed[random.nextInt(changed.length)] = (byte) (random.nextBoolean() ? random.nextInt() : -1);
            try {
                Path out = read(seal(1, changed));
                assertTrue(Folders.list(out).size() <= 1);
            } catch (IOException e) {
                refused++;
            }
        }
        assertTrue(refused > 500 && refused < 1000, refused + " were refused");
    }

    private static byte[] archive(int version, long total, String name, long size, long offset) throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(body);
        out.writeLong(total);
        out.writeInt(1);
        out.writeUTF(name);
        out.writeLong(size);
        out.writeInt(3);
        out.writeLong(offset);
        out.write(new byte[] {1, 2, 3});
        out.writeInt(0);
        return seal(version, body.toByteArray());
    }

    private static byte[] seal(int version, byte[] body) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.write("RAMETSNAPSHOT\n".getBytes(US_ASCII));
        new DataOutputStream(file).writeInt(version);
        file.write(Zstd.compress(body));
        file.write(Digests.sha256().digest(file.toByteArray()));
        return file.toByteArray();
    }

    private Path read(byte[] archive) throws IOException {
        Path out = Files.createTempDirectory(folder, "out");
        SnapshotArchive.read(Files.write(folder.resolve("archive"), archive), out, "", Progress.SILENT);
        return out;
    }
}
