package dev.ramet.core.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.core.internal.link.Offsets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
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
