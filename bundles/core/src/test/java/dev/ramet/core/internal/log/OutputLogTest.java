package dev.ramet.core.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.vm.LogGap;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.core.internal.model.Offsets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputLogTest {
    @TempDir
    Path folder;

    @Test
    void aNewDaemonCutsOffATornEntryAndKnowsTheOffsets() throws IOException {
        OutputLog log = new OutputLog(folder);
        log.append(output(Output.Stream.STDOUT, "one"), 1000);
        log.append(output(Output.Stream.STDERR, "oops"), 1000);
        log.close();
        Files.write(folder.resolve("output.log"), new byte[] {0, 0, 0, 0, 9, 'x'}, StandardOpenOption.APPEND);

        OutputLog adopted = new OutputLog(folder);
        assertEquals(new Offsets(3, 4), adopted.open());
        adopted.append(output(Output.Stream.STDOUT, "two"), 1000);
        assertEquals("oneoopstwo", drain(adopted.read(Offsets.START, false)));
        assertEquals("epstwo", drain(adopted.read(new Offsets(2, 2), false)));
    }

    @Test
    void keepsTwoFilesAndCountsOnAcrossThem() throws IOException {
        OutputLog log = new OutputLog(folder);
        OutputReader follower = log.read(Offsets.START, true);
        for (String part : List.of("a", "b", "c", "d")) {
            log.append(output(Output.Stream.STDOUT, part), 25);
            assertEquals(
                    part, UTF_8.decode(follower.next().orElseThrow().bytes()).toString());
        }
        log.close();
        assertEquals(Optional.empty(), follower.next());
        assertEquals("cd", drain(log.read(Offsets.START, false)));
        assertEquals(new Offsets(4, 0), new OutputLog(folder).open());
    }

    @Test
    void aFollowerThatIsOvertakenFailsAtTheGap() throws IOException {
        OutputLog log = new OutputLog(folder);
        append(log, "a");
        try (OutputReader follower = log.read(Offsets.START, true)) {
            follower.next();
            append(log, "bbb", "cc", "d", "e");
            assertTrue(assertThrows(LogGap.class, follower::next).getMessage().startsWith("5 bytes"));
            assertThrows(LogGap.class, follower::next);
        }
    }

    @Test
    void aReaderKeepsWhatWasThereAsItBeganAndKnowsWhatWasNot() throws IOException {
        OutputLog log = new OutputLog(folder);
        append(log, "aaa", "b", "c");
        OutputReader reader = log.read(Offsets.START, false);
        assertEquals(3, reader.droppedBytes());
        append(log, "d", "e", "f");
        assertEquals("bc", drain(reader));
    }

    @Test
    void anAttachedClientThatComesBackTooLateGetsNoLaterOutput() throws IOException {
        OutputLog log = new OutputLog(folder);
        append(log, "aaa", "b", "c");
        try (OutputReader late = log.read(new Offsets(2, 0), true).setsThePace()) {
            assertThrows(LogGap.class, late::next);
        }
    }

    @Test
    void aLogOfFormatOneIsReadAndCarriedOn() throws IOException {
        Files.write(
                folder.resolve("output.log"),
                HexFormat.of().parseHex("524c4f4700000001" + "00".repeat(16) + "00000000026869" + "010000000121"));
        OutputLog log = new OutputLog(folder);
        assertEquals("hi!", drain(log.read(Offsets.START, false)));
        Instant before = Instant.now();
        log.append(output(Output.Stream.STDOUT, "new"), 1000);
        assertEquals("hi!new", drain(new OutputLog(folder).read(Offsets.START, false)));
        try (OutputReader reader = log.read(new Offsets(2, 0), false)) {
            assertEquals(Optional.empty(), reader.next().orElseThrow().time());
            assertFalse(reader.next().orElseThrow().time().orElseThrow().isBefore(before));
        }
    }

    /** Each part gets a file of its own. */
    private static void append(OutputLog log, String... parts) throws IOException {
        for (String part : parts) {
            log.append(output(Output.Stream.STDOUT, part), 25);
        }
    }

    private static Output output(Output.Stream stream, String text) {
        return new Output(stream, UTF_8.encode(text));
    }

    private static String drain(OutputReader reader) {
        try (reader) {
            return Stream.generate(reader::next)
                    .takeWhile(Optional::isPresent)
                    .map(output -> UTF_8.decode(output.orElseThrow().bytes()))
                    .collect(Collectors.joining());
        }
    }
}
