package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Result;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code --trace} accounts for a command's time, and changes nothing else. */
@Slow
class TraceTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    private static final Pattern LINE = Pattern.compile("(?m)^ *([0-9]+\\.[0-9]) ms  (.*)$");

    @Test
    void runCloneAndExecNameTheirPhasesAndTheGuests() {
        assertTraced(
                "ramet run --trace --rm builtin/busybox sh -c 'echo out; exit 3'", 3, "out\n", "mount the overlay");
        HOST.text("ramet prepare --tag s builtin/busybox sleep 1000");
        assertTraced("ramet clone --trace s -n 2 --name c", 0, "c-1\nc-2\n", "reseed");
        assertTraced("ramet exec --trace c-1 echo out", 0, "out\n", "execute");
        assertEquals("", HOST.run("ramet exec c-1 true").stderr());
        Result absent = HOST.run("ramet exec --trace c-1 absent");
        assertEquals(127, absent.status());
        assertTrue(absent.stderr().matches("(?s).* ms  total\nramet: .*absent.*"), absent::toString);
    }

    private static void assertTraced(String command, int status, String output, String guestPhase) {
        Result result = HOST.run(command);
        assertEquals(status, result.status(), result::toString);
        assertEquals(output, result.stdout());
        assertTrue(result.stderr().contains("  guest: " + guestPhase + "\n"), result::toString);
        List<Double> times = LINE.matcher(result.stderr())
                .results()
                .filter(line -> !line.group(2).contains("guest: "))
                .map(line -> Double.parseDouble(line.group(1)))
                .toList();
        double phases = times.subList(0, times.size() - 1).stream()
                .mapToDouble(Double::doubleValue)
                .sum();
        assertEquals(times.getLast(), phases, 0.05 * times.size(), result::toString);
    }
}
