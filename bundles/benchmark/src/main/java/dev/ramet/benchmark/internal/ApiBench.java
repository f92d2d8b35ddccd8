package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.PoolSpec;
import dev.ramet.support.Json;
import dev.ramet.support.Undo;
import dev.ramet.support.service.HttpServers;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What the HTTP API adds to a clone, and a sandbox through E2B's client. */
record ApiBench(Rig rig, String snapshot, int runs) {
    private static final String E2B_SUBJECT = "E2B's client, from create to a command's output, from a pool";
    private static final Duration REST = Duration.ofMillis(500);

    List<Report> measure() {
        try (HttpServers.Site site = rig.services.servers().open("0", null)) {
            return Stream.concat(
                            Stream.of(clones(site.url())),
                            rig.orSkip(E2B_SUBJECT, () -> List.of(sandboxes(site.url()))).stream())
                    .toList();
        }
    }

    /** The first of each is not counted, since it loads the classes. */
    private Report clones(URI server) {
        rig.say("Timing " + runs + " clones by the HTTP API, and by the command line");
        Samples byApi = new Samples();
        Samples byCommand = new Samples();
        String name = rig.name("clone");
        for (int run = 0; run <= runs; run++) {
            settle();
            (run == 0 ? new Samples() : byApi)
                    .time(() -> post(server.resolve("/v1/vms"), Map.of("snapshot", snapshot, "name", name)));
            settle();
            (run == 0 ? new Samples() : byCommand).time(() -> rig.ramet("clone", snapshot, "--name", name));
        }
        return Report.timed("a clone by the HTTP API", byApi, "ramet clone", byCommand)
                .atMost(1.1);
    }

    private Report sandboxes(URI server) {
        rig.say("Timing " + runs + " sandboxes through E2B's client, and containers of Podman");
        Map<String, String> variables = Map.of(
                "E2B_API_URL",
                "" + server,
                "E2B_SANDBOX_URL",
                "" + server,
                "E2B_API_KEY",
                "e2b_" + rig.services.tenants().ownersSecret());
        Samples ours = new Samples();
        Samples baseline = new Samples();
        try (Podman podman = new Podman(rig);
                Undo afterwards = new Undo()) {
            afterwards.add(() -> rig.services.pools().set(snapshot, PoolSpec.of(0)));
            rig.services.pools().set(snapshot, PoolSpec.of(2));
            String[] container = podman.runBusyboxAsIs(List.of("--rm"), "/bin/true");
            for (int run = 0; run < runs; run++) {
                settle();
                ours.add(Double.parseDouble(rig.python("e2b_sandbox.py", variables, snapshot)));
                settle();
                baseline.time(() -> podman.run(container));
            }
        }
        return Report.timed(E2B_SUBJECT, ours, "podman run --rm true", baseline).atMost(0.5);
    }

    private void settle() {
        rig.removeVms();
        rig.awaitRefills();
        Rig.rest(REST);
    }

    /** On a connection of its own, as the command line has. */
    private void post(URI url, Object body) {
        try {
            HttpURLConnection request = (HttpURLConnection) url.toURL().openConnection();
            request.setRequestProperty(
                    "Authorization", "Bearer " + rig.services.tenants().ownersSecret());
            request.setDoOutput(true);
            request.getOutputStream().write(Json.MAPPER.writeValueAsBytes(body));
            request.getInputStream().readAllBytes();
            request.disconnect();
        } catch (IOException e) {
            throw RametException.cannot("call the HTTP API", e);
        }
    }
}
