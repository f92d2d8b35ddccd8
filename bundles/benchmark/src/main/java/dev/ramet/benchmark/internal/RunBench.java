package dev.ramet.benchmark.internal;

import dev.ramet.api.Architecture;
import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.oci.LayoutWriter;
import dev.ramet.oci.tar.Metadata;
import dev.ramet.oci.tar.TarWriter;
import dev.ramet.support.Json;
import dev.ramet.support.Undo;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A whole {@code run --rm IMAGE true}: of an image that is run again and again, and of one that has never run. */
record RunBench(Rig rig, boolean isSandbox, int runs) {
    private static final String REPEATED = "run --rm, repeated a second apart";
    private static final String FIRST = "first run of a loaded image";

    List<Report> measure() {
        rig.say("Timing " + runs + " runs a second apart, and Podman's");
        Samples repeated = aSecondApart(() -> rig.ramet("run", "--rm", "builtin/busybox", "true"));
        rig.services.pools().prune();
        rig.plot.add(REPEATED, repeated);
        List<Report> reports = new ArrayList<>(rig.orSkip(REPEATED, () -> besidePodman(repeated)));

        rig.say("Timing the first run of " + runs + " new images, and their cold boot");
        Samples first = new Samples();
        Samples booted = new Samples();
        for (int count = 0; count < runs; count++) {
            try (Undo afterwards = new Undo()) {
                String image = loadNewImage(afterwards);
                Rig.rest(Duration.ofMillis(200));
                first.time(() -> rig.ramet("run", "--rm", image, "/bin/true"));
                booted.time(() -> rig.ramet("run", "--rm", "--no-cache", image, "/bin/true"));
            }
        }
        rig.plot.add(FIRST, first);
        rig.plot.addBaseline("cold boot", booted);
        // A sandbox has no cached boot.
        reports.add(
                isSandbox
                        ? Report.timed(FIRST, first, "cold boot", booted)
                        : Report.timed(FIRST, first, "cold boot", booted).fasterBy(6));
        if (!isSandbox) {
            reports.add(Report.timed(REPEATED, repeated, "cold boot", booted).fasterBy(8));
        }
        return reports;
    }

    private List<Report> besidePodman(Samples repeated) {
        try (Podman podman = new Podman(rig)) {
            String[] arguments = podman.runBusybox(List.of("--rm"), "/bin/true");
            Samples theirs = aSecondApart(() -> podman.run(arguments));
            rig.plot.addBaseline("podman run --rm", theirs);
            return List.of(
                    Report.timed(REPEATED, repeated, "podman run --rm", theirs).atMost(0.5));
        }
    }

    /** The first two, which make the automatic pool, are not counted. */
    private Samples aSecondApart(Runnable run) {
        Samples samples = new Samples();
        for (int count = -2; count < runs; count++) {
            (count < 0 ? new Samples() : samples).time(run);
            Rig.rest(Duration.ofSeconds(1));
        }
        return samples;
    }

    /** BusyBox, with a file that no other image has. */
    private String loadNewImage(Undo afterwards) {
        try {
            Path folder = Rig.newFolder(afterwards);
            byte[] busybox = Files.readAllBytes(rig.busybox());
            ByteArrayOutputStream layer = new ByteArrayOutputStream();
            TarWriter tar = new TarWriter(layer);
            tar.add(UUID.randomUUID().toString(), Metadata.folder(0755));
            tar.add("bin/true", Metadata.file(0755, busybox.length), new ByteArrayInputStream(busybox));
            tar.finish();
            List<byte[]> layers = List.of(layer.toByteArray());
            LayoutWriter layout = new LayoutWriter(folder);
            layout.finish(List.of(layout.addImage(
                    LayoutWriter.configuration(Architecture.HOST, Json.MAPPER.createObjectNode(), layers), layers)));
            String id = rig.services
                    .images()
                    .load(folder, new Caller(folder, Map.of(), Progress.SILENT))
                    .getFirst()
                    .id();
            afterwards.add(() -> rig.services.images().remove(id));
            return id;
        } catch (IOException e) {
            throw RametException.cannot("make an image", e);
        }
    }
}
