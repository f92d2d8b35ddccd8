package dev.ramet.core.internal.log;

import static dev.ramet.fuzz.Target.hex;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.core.internal.model.Offsets;
import dev.ramet.fuzz.Scratch;
import dev.ramet.fuzz.Target;
import java.io.IOException;
import java.util.List;

public final class LogTargets {
    private LogTargets() {}

    public static List<Target> all() {
        byte[] log = hex(
                "524c4f47 00000002 0000000000000001 0000000000000000 00 00000002 780a 03 00000001 0000000000000009 79");
        return List.of(Target.ofBytes("output-logs", LogTargets::read, log).refusingWith(IOException.class));
    }

    private static void read(byte[] input) throws IOException {
        try (Segment segment = Segment.forReading(Scratch.file(input))) {
            while (segment.read(Offsets.START).isPresent()) {
                assertTrue(segment.position() <= input.length);
            }
        }
    }
}
