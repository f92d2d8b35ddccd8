package dev.ramet.commands.internal.bench;

import java.time.Duration;

/** A whole {@code run}, with the start cache and without. */
record CacheBench(Rig rig, int runs) {
    Report measure() {
        rig.say("Timing " + runs + " runs with the start cache, and without");
        run();
        Samples cached = new Samples();
        Samples booted = new Samples();
        for (int count = 0; count < runs; count++) {
            Rig.rest(Duration.ofMillis(200));
            cached.time(this::run);
            booted.time(() -> rig.ramet("run", "--rm", "--no-cache", "builtin/busybox", "true"));
        }
        return Report.faster(
                "repeated run --rm builtin/busybox true", cached.median(), "with --no-cache", booted.median(), 8);
    }

    private void run() {
        rig.ramet("run", "--rm", "builtin/busybox", "true");
    }
}
