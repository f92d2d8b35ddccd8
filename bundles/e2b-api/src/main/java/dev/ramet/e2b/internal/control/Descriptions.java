package dev.ramet.e2b.internal.control;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.e2b.internal.sandbox.Sandbox;
import dev.ramet.e2b.internal.sandbox.Settings;
import dev.ramet.e2b.internal.wire.Wire;
import dev.ramet.support.http.Exchange;
import java.util.regex.Pattern;

/** Sandboxes and snapshots as E2B describes them. */
final class Descriptions {
    /** The clients choose their features by it. The next, 0.6.2, would promise files' metadata. */
    private static final String ENVD_VERSION = "0.6.1";

    private static final Pattern LOOPBACK = Pattern.compile("^(127\\.[0-9.]+|\\[::1])(?=:|$)");

    private Descriptions() {}

    /** With all that it takes to use it. */
    static ObjectNode connection(Exchange exchange, Sandbox sandbox, String accessToken) {
        // A port's name is made by putting a label in front, which an address cannot have.
        String domain =
                LOOPBACK.matcher(exchange.header("Host").orElse("localhost")).replaceFirst("localhost");
        return listed(sandbox)
                .put("envdAccessToken", accessToken)
                .put("trafficAccessToken", sandbox.trafficToken())
                .put("domain", domain);
    }

    static ObjectNode listed(Sandbox sandbox) {
        Settings settings = sandbox.settings();
        ObjectNode json = Wire.object()
                .put("sandboxID", sandbox.id())
                .put("templateID", settings.template())
                .put("alias", settings.template())
                .put("clientID", "ramet")
                .put("envdVersion", ENVD_VERSION)
                .put("state", state(sandbox))
                .put("startedAt", sandbox.started().toString())
                .put("endAt", sandbox.ends().toString())
                .put("cpuCount", sandbox.knownGuest().cpus())
                .put("memoryMB", sandbox.knownGuest().memoryMib())
                .put("diskSizeMB", sandbox.knownGuest().diskMib())
                .put("pausedRetentionSeconds", settings.retention().toSeconds())
                .put("expiresAt", sandbox.isPaused() ? sandbox.expires().toString() : null);
        ObjectNode metadata = json.putObject("metadata");
        settings.metadata().forEach(metadata::put);
        json.putObject("lifecycle")
                .put("autoResume", settings.autoResume())
                .put("onTimeout", settings.onTimeout() == Settings.OnTimeout.KILL ? "kill" : "pause");
        json.putObject("network").put("allowPublicTraffic", settings.publicPorts());
        return json;
    }

    static String state(Sandbox sandbox) {
        return sandbox.isPaused() ? "paused" : "running";
    }

    static ObjectNode snapshot(SnapshotInfo snapshot) {
        ObjectNode json = Wire.object()
                .put("snapshotID", snapshot.name())
                .put("createdAt", snapshot.created().toString());
        json.putArray("names").add(snapshot.name());
        return json;
    }
}
