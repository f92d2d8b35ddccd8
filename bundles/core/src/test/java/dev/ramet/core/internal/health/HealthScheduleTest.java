package dev.ramet.core.internal.health;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.image.ImageHealthcheck;
import dev.ramet.api.vm.HealthLog;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.VmInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checks that take no time, on a clock that the test moves. */
class HealthScheduleTest {
    private static HealthSpec spec(HealthSpec.Kind kind, int interval, int startPeriod, int startInterval) {
        return new HealthSpec(
                kind,
                kind == HealthSpec.Kind.COMMAND ? List.of("mine") : List.of(),
                Duration.ofSeconds(interval),
                Duration.ZERO,
                Duration.ofSeconds(startPeriod),
                Duration.ofSeconds(startInterval),
                0);
    }

    /** The results are p for a pass and f for a failure. What follows each is its second, the verdict's initial, and the streak. */
    @ParameterizedTest
    @CsvSource({
        "30, 0, 0, ffffp, 30s1 60s2 90u3 120u4 150h0",
        "30, 0, 1, fp, 30s1 60h0",
        "30, 12, 0, fffff, 5s0 10s0 15s1 45s2 75u3",
        "30, 60, 2, fpfff, 2s0 4h0 34h1 64h2 94u3",
        "0, 3, 2, ffp, 2s0 4s1 34h0",
        "0, 0, 0, ffpff, 0s0 0s0 0h0 30h1 60h2"
    })
    void aGivenIntervalIsKept(int interval, int startPeriod, int startInterval, String results, String expected) {
        HealthSchedule schedule = schedule(spec(HealthSpec.Kind.COMMAND, interval, startPeriod, startInterval));
        List<String> seen = new ArrayList<>();
        Instant now = Instant.EPOCH;
        for (String result : results.split("")) {
            now = now.plus(schedule.pause(now));
            schedule.add(new HealthLog.Probe(now, now, result.equals("p") ? 0 : 1, ""));
            seen.add(now.getEpochSecond()
                    + schedule.health().name().toLowerCase(Locale.ROOT).substring(0, 1)
                    + schedule.log().failingStreak());
        }
        assertEquals(expected, String.join(" ", seen));
    }

    @Test
    void quickChecksMakeItUnhealthyNoSoonerThanDockersWould() {
        HealthSchedule schedule = schedule(spec(HealthSpec.Kind.COMMAND, 0, 10, 0));
        Instant now = Instant.EPOCH;
        while (schedule.health() == VmInfo.Health.STARTING) {
            now = now.plus(schedule.pause(now));
            schedule.add(new HealthLog.Probe(now, now, 1, ""));
        }
        assertEquals(100, now.getEpochSecond());
        assertEquals(3, schedule.log().failingStreak());
        assertEquals(5, schedule.log().probes().size());
    }

    @Test
    void whatIsNotGivenIsTheImages() {
        ImageHealthcheck image = new ImageHealthcheck(
                List.of("mine"), Duration.ofSeconds(7), Duration.ZERO, Duration.ofSeconds(8), Duration.ofSeconds(9), 0);
        assertEquals(spec(HealthSpec.Kind.COMMAND, 7, 8, 9), HealthSpec.OF_IMAGE.over(image));
        assertEquals(
                spec(HealthSpec.Kind.COMMAND, 1, 8, 9),
                spec(HealthSpec.Kind.IMAGE, 1, 0, 0).over(image));
        assertEquals(
                spec(HealthSpec.Kind.COMMAND, 7, 2, 9),
                spec(HealthSpec.Kind.COMMAND, 0, 2, 0).over(image));
        assertNull(spec(HealthSpec.Kind.NONE, 1, 0, 0).over(image));
        assertNull(spec(HealthSpec.Kind.IMAGE, 1, 0, 0).over(null));
    }

    @Test
    void aCloneMayRepeatItsSnapshotsCheck() {
        HealthSpec had = spec(HealthSpec.Kind.COMMAND, 0, 2, 0);
        assertTrue(HealthSpec.OF_IMAGE.isMetBy(had));
        assertTrue(spec(HealthSpec.Kind.COMMAND, 30, 0, 0).isMetBy(had));
        assertFalse(spec(HealthSpec.Kind.COMMAND, 1, 0, 0).isMetBy(had));
        assertFalse(spec(HealthSpec.Kind.NONE, 0, 0, 0).isMetBy(had));
        assertFalse(had.isMetBy(null));
    }

    private static HealthSchedule schedule(HealthSpec spec) {
        return new HealthSchedule(spec, Instant.EPOCH, VmInfo.Health.STARTING, HealthLog.EMPTY);
    }
}
