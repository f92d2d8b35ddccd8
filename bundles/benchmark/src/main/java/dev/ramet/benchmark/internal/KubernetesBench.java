package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import dev.ramet.support.Json;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Benchmark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A clone's pod beside an empty pod, and a sweep in a pod beside a local one. All pods run on one node, whose cache is warm. */
record KubernetesBench(
        Rig rig,
        Benchmark.Cluster cluster,
        String postgres,
        @Nullable Path sim,
        int runs) {
    static final String SUBJECT = "a pod of a warm PostgreSQL, until it is ready";

    private static final String SWEEP = "a sweep on one node, less a pod's start";
    private static final HostTool KUBECTL = new HostTool("kubectl", "kubernetes-client");
    private static final HostTool SHELL = new HostTool("sh", "dash");
    private static final String NODE_LABEL = "kubernetes.io/hostname";
    private static final int SWEEPS = 3;

    List<Report> measure() {
        try (Undo afterwards = new Undo()) {
            Path scratch = Folders.temporary(rig.services.home().state(), "bench", afterwards);
            String node = rig.run(
                    KUBECTL,
                    "get",
                    "nodes",
                    "--field-selector=spec.unschedulable=false",
                    "-o",
                    "jsonpath={.items[-1].metadata.labels.kubernetes\\.io/hostname}");
            List<String> placement = List.of("--image", cluster.image(), "--node-selector", NODE_LABEL + "=" + node);
            Path clone = Files.writeString(scratch.resolve("clone.yaml"), clonePod(placement));
            Path empty = Files.write(scratch.resolve("empty.json"), Json.MAPPER.writeValueAsBytes(emptyPod(node)));
            rig.say("Timing " + runs + " pods that are clones, and as many empty ones");
            Samples clones = new Samples();
            Samples empties = new Samples();
            timeStart(clone, new Samples());
            for (int run = 0; run < runs; run++) {
                timeStart(empty, empties);
                timeStart(clone, clones);
            }
            return List.of(
                    Report.timed(SUBJECT, clones, "an empty pod", empties).atMost(1.3),
                    sim == null
                            ? Report.skipped(SWEEP, "no --sim FILE")
                            : sweeps(sim, scratch, placement, clones.median()));
        } catch (IOException e) {
            throw RametException.cannot("write the pods' manifests", e);
        }
    }

    private String clonePod(List<String> placement) {
        rig.say("Preparing PostgreSQL, with a migration of 10 s");
        String name = rig.name("pod");
        PostgresBench database = new PostgresBench(rig, postgres, runs);
        database.startSource(name);
        database.query(name, "select pg_sleep(10)");
        rig.turnIntoSnapshot(name);
        String reference = cluster.repository() + ":bench";
        rig.ramet("snapshot", "push", name, reference);
        return rig.ramet(words(List.of("pod", "template", "--log-level=error", "--name", name, reference), placement));
    }

    /** It has the same image, and no volume or probe. */
    private Map<String, Object> emptyPod(String node) {
        Map<String, Object> container =
                Map.of("name", "empty", "image", cluster.image(), "args", List.of("sleep", "600"));
        return Map.of(
                "apiVersion",
                "v1",
                "kind",
                "Pod",
                "metadata",
                Map.of("name", rig.name("empty")),
                "spec",
                Map.of("nodeSelector", Map.of(NODE_LABEL, node), "containers", List.of(container)));
    }

    private void timeStart(Path manifest, Samples samples) {
        try (Undo afterwards = new Undo()) {
            afterwards.add(() -> rig.run(KUBECTL, "delete", "--ignore-not-found", "-f", manifest.toString()));
            samples.time(() -> {
                rig.run(KUBECTL, "create", "--validate=false", "-f", manifest.toString());
                rig.run(KUBECTL, "wait", "--for=condition=Ready", "--timeout=200s", "-f", manifest.toString());
            });
        }
        Rig.rest(Duration.ofSeconds(2));
    }

    private Report sweeps(Path file, Path scratch, List<String> placement, double podMillis) {
        rig.say("Timing " + SWEEPS + " sweeps of " + runs + " seeds, here and in a pod");
        List<String> remote = Stream.concat(
                        Stream.of("--kubernetes", "--registry", cluster.repository()), placement.stream())
                .toList();
        Samples local = new Samples();
        Samples inPod = new Samples();
        sweep(file, 1, scratch, remote);
        for (int round = 0; round < SWEEPS; round++) {
            local.time(() -> sweep(file, runs, scratch, List.of()));
            inPod.time(() -> sweep(file, runs, scratch, remote));
        }
        return Report.ratio(SWEEP, inPod.median() - podMillis, "ms", "the local sweep", local.median())
                .atMost(1.15);
    }

    /** A violation's status, 1, is as good a result as any. */
    private void sweep(Path file, int seeds, Path scratch, List<String> options) {
        rig.run(
                SHELL,
                words(
                        List.of(
                                "-c",
                                "\"$0\" \"$@\" || [ $? = 1 ]",
                                rig.clientPath().toString(),
                                "sim",
                                "run",
                                file.toString(),
                                "--seeds",
                                "1.." + seeds,
                                "--out",
                                scratch.resolve("results").toString()),
                        options));
    }

    private static String[] words(List<String> first, List<String> rest) {
        return Stream.concat(first.stream(), rest.stream()).toArray(String[]::new);
    }
}
