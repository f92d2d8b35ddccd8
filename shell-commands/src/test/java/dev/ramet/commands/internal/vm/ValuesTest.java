package dev.ramet.commands.internal.vm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ramet.api.network.Protocol;
import dev.ramet.api.network.PublishedPort;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class ValuesTest {
    @ParameterizedTest
    @CsvSource({
        "80, 127.0.0.1, 0, 80, TCP",
        "[::1]:8080:80, ::1, 8080, 80, TCP",
        "8080:80, '', 8080, 80, TCP",
        "53/UDP, 127.0.0.1, 0, 53, UDP",
        "0.0.0.0:80, 0.0.0.0, 0, 80, TCP",
        "10.1.2.3::80/tcp, 10.1.2.3, 0, 80, TCP",
        "10.1.2.3:1:65535/udp, 10.1.2.3, 1, 65535, UDP",
    })
    void readsPorts(String text, String ip, int host, int guest, Protocol protocol) {
        assertEquals(new PublishedPort(ip, host, guest, protocol), new Values.Publication().convert(text));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "0", "65536", "80-90", "80/sctp", "a.b:1:2", "1:2:3", "1.2.3.4;x:1:2", "[::1:80:80"})
    void refusesOtherPorts(String text) {
        assertThrows(CommandLine.TypeConversionException.class, () -> new Values.Publication().convert(text));
    }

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
