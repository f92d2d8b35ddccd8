package dev.ramet.commands.internal.verb;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class ValuesTest {
    @ParameterizedTest
    @CsvSource({"512m, 512", "1.5G, 1536", "256MiB, 256", "2gb, 2048", "268435456, 256", "131073k, 129"})
    void readsSizes(String text, int mebibytes) {
        assertEquals(mebibytes, new Values.Mebibytes().convert(text));
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "10, 10000", "0.5, 500", "250ms, 250", "1m30s, 90000", "1h, 3600000"})
    void readsTimes(String text, long millis) {
        assertEquals(Duration.ofMillis(millis), new Values.Seconds().convert(text));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-1", "s", "1x", "1s later"})
    void refusesOtherTimes(String text) {
        assertThrows(CommandLine.TypeConversionException.class, () -> new Values.Seconds().convert(text));
    }
}
