package dev.ramet.e2b.internal.control;

import static dev.ramet.fuzz.Target.latin;

import dev.ramet.e2b.internal.wire.Wire;
import dev.ramet.fuzz.Target;
import java.io.IOException;
import java.util.List;

public final class SandboxTargets {
    private SandboxTargets() {}

    public static List<Target> all() {
        return List.of(Target.ofBytes("e2b-sandboxes", SandboxTargets::read, latin("""
                {"templateID": "a", "timeout": 9, "cpuCount": 1, "autoPause": true, "autoResume": {"enabled": true}, "pausedRetentionSeconds": 9,
                 "network": {"allowOut": ["a.io", "192.0.2.0/24"], "denyOut": ["0.0.0.0/0"]}, "metadata": {"a": "b"}, "envVars": {"A": "b"}, "x": {}}""")));
    }

    private static void read(byte[] input) throws IOException {
        NewSandbox asked = Wire.read(input, NewSandbox.class);
        asked.settings(null);
        asked.launch();
    }
}
