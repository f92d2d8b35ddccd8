package dev.ramet.core.internal.scrub;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.support.HostTool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code debugfs} deletes without wiping anything, and {@code e2fsck} judges the result. */
class Ext4ScrubberTest {
    private static final int NAMES = 700;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-t ext4 -b 4096",
                "-t ext4 -b 1024 -O ^metadata_csum,^64bit",
                "-t ext4 -b 1024 -O inline_data",
                "-t ext3 -b 1024"
            })
    void whatWasDeletedGoesAndTheRestStaysSound(String options) throws IOException {
        Path image = image(options);
        assertEquals(List.of("GONE_attribute", "GONE_content", "GONE_name", "KEPT_content"), markers(image));

        Ext4Scrubber.scrub(image, Ext4Scrubber.OpenFiles.KEEP);

        assertEquals(List.of("KEPT_content"), markers(image));
        run("e2fsck", "-fn", image.toString());
        assertEquals(
                NAMES,
                run("debugfs", "-R", "ls -p many", image.toString())
                        .lines()
                        .filter(line -> line.contains("nnn"))
                        .count());
    }

    @Test
    void aFileSystemThatNeedsRecoveryIsRefused() throws IOException {
        Path image = image("-t ext4");
        run("debugfs", "-w", "-R", "feature needs_recovery", image.toString());
        assertThrows(IOException.class, () -> Ext4Scrubber.scrub(image, Ext4Scrubber.OpenFiles.KEEP));
    }

    @Test
    void damageEndsInARefusalOrInNothing() throws IOException {
        Path image = image("-t ext4 -b 1024");
        byte[] sound = Files.readAllBytes(image);
        Random random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 40; round++) {
            byte[] damaged = sound.clone();
            for (int change = 0; change < 20; change++) {
                damaged[1024 + random.nextInt(round % 2 == 0 ? 2048 : 1 << 20)] = (byte) random.nextInt();
            }
            try {
                Ext4Scrubber.scrub(Files.write(image, damaged), Ext4Scrubber.OpenFiles.ZERO);
            } catch (IOException e) {
                refused++;
            }
            assertEquals(sound.length, Files.size(image));
        }
        assertTrue(refused > 0);
    }

    /** The many long names give the directory a hash tree with inner nodes. The new file gets the deleted one's blocks. */
    private Path image(String options) throws IOException {
        Path many = Files.createDirectories(folder.resolve("tree/many"));
        for (int number = 0; number < NAMES; number++) {
            Files.createFile(many.resolve("n".repeat(240) + number));
        }
        Files.writeString(many.resolve("GONE_name"), "GONE_content ".repeat(9999));
        Files.writeString(many.resolveSibling("kept"), "KEPT_content");
        Files.writeString(many.resolveSibling("small"), "GONE_content");
        Path image = folder.resolve("image");
        run(
                "mke2fs",
                Stream.concat(
                                Stream.of(options.split(" ")),
                                Stream.of(
                                        "-q",
                                        "-I",
                                        "256",
                                        "-N",
                                        "1024",
                                        "-d",
                                        folder + "/tree",
                                        image.toString(),
                                        "8m"))
                        .toArray(String[]::new));
        run("e2fsck", "-fyD", image.toString());
        Path commands = Files.writeString(
                folder.resolve("commands"),
                """
                ea_set small user.note GONE_attribute
                write /dev/null spare
                rm many/GONE_name
                rm small
                """
                        + (options.contains("ext3") || options.contains("inline")
                                ? ""
                                : "fallocate spare 0 999\nsif spare size 4096000\n"));
        run("debugfs", "-w", "-f", commands.toString(), image.toString());
        return image;
    }

    private static List<String> markers(Path image) throws IOException {
        return Pattern.compile("(GONE|KEPT)_(attribute|content|name)")
                .matcher(Files.readString(image, ISO_8859_1))
                .results()
                .map(MatchResult::group)
                .distinct()
                .sorted()
                .toList();
    }

    private static String run(String tool, String... arguments) {
        return new HostTool(tool, "e2fsprogs").run(Duration.ofMinutes(1), arguments);
    }
}
