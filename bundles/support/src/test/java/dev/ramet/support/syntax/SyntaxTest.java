package dev.ramet.support.syntax;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Protocol;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.support.Json;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SyntaxTest {
    private static final List<String> PIECES = List.of(
            "",
            ":",
            ":",
            ",",
            "/",
            "/d",
            ".",
            "-",
            "[",
            "]",
            "::1",
            "0",
            "80",
            "65536",
            "9999999999",
            "127.0.0.1",
            "udp",
            "ro",
            "rw",
            "live",
            "nocopy",
            "v",
            "m",
            "\n");

    private static MountSpec mount(String text) {
        return MountSyntax.shareOrVolume(text, MountSpec.Share::of, MountSpec.Volume::named);
    }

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
        assertEquals(List.of(new PublishedPort(ip, host, guest, protocol)), PortSyntax.parse(text, List::getLast));
    }

    @Test
    void aFractionOfASecondIsExact() {
        assertEquals(1001, Quantities.duration("1.001s").toMillis());
    }

    @Test
    void aRangeIsItsPortsOneByOne() {
        assertEquals(
                Stream.of("90:80", "91:81")
                        .flatMap(one -> PortSyntax.parse(one, List::getLast).stream())
                        .toList(),
                PortSyntax.parse("90-91:80-81", List::getLast));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "0",
                "65536",
                "90-80",
                "1-999",
                "1:80-81",
                "80/sctp",
                "a.b:1:2",
                "1:2:3",
                "1.2.3.4;x:1:2",
                "[::1:80:80"
            })
    void refusesOtherPorts(String text) {
        assertEquals(
                RametException.Kind.INVALID,
                assertThrows(RametException.class, () -> PortSyntax.parse(text, List::getLast))
                        .kind());
    }

    @Test
    void tellsSharesFromVolumes() {
        assertEquals(MountSpec.Volume.unnamed("/d"), mount("/d"));
        assertEquals(
                new MountSpec.Volume("v", "/d", MountSpec.Access.READ, false, true, "", ""), mount("v:/d:ro,nocopy,Z"));
        assertEquals(MountSpec.Share.of("a/b", "/d"), mount("a/b:/d"));
        assertEquals(
                new MountSpec.Share(".", "/d", new MountSpec.Access(false, true, true), "fuse", true),
                mount(".:/d:live,suid,dev"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"v", ":/d", "v:", "v:/d:", "v:/d:ro,", "v:/d:live", "./a:/d:nocopy", "v:/d:ro,rw", "a:b:c:d"})
    void refusesOtherMounts(String text) {
        assertEquals(
                RametException.Kind.INVALID,
                assertThrows(RametException.class, () -> mount(text)).kind());
    }

    @Test
    void readsEachFormOfAHealthTest() {
        assertEquals(HealthSpec.OF_IMAGE, HealthSyntax.test(List.of()));
        assertEquals(HealthSpec.Kind.NONE, HealthSyntax.test(List.of("none")).kind());
        assertEquals(
                List.of("a", "b c"),
                HealthSyntax.test(List.of("CMD", "a", "b c")).check());
        assertEquals(
                List.of("/bin/sh", "-c", "a b"),
                HealthSyntax.test(List.of("CMD-SHELL", "a", "b")).check());
        assertThrows(RametException.class, () -> HealthSyntax.test(List.of("true")));
    }

    @Test
    void anyTextIsInvalidOrGivesAValueThatIsStoredWhole() {
        Map<String, Function<String, Object>> parsers = Map.of(
                "port",
                text -> PortSyntax.parse(text, List::getLast).getFirst(),
                "mount",
                SyntaxTest::mount,
                "size",
                Quantities::bytes,
                "time",
                Quantities::duration);
        parsers.forEach((name, parser) -> {
            Random random = new Random(19);
            int taken = 0;
            for (int round = 0; round < 20_000; round++) {
                String text = random.ints(1 + random.nextInt(6), 0, PIECES.size())
                        .mapToObj(PIECES::get)
                        .collect(Collectors.joining());
                try {
                    Object value = parser.apply(text);
                    Class<?> type = value instanceof MountSpec ? MountSpec.class : value.getClass();
                    assertEquals(value, Json.MAPPER.convertValue(Json.MAPPER.valueToTree(value), type), text);
                    taken++;
                } catch (RametException refusal) {
                    assertEquals(RametException.Kind.INVALID, refusal.kind(), text);
                }
            }
            assertTrue(taken > 100, name);
        });
    }
}
