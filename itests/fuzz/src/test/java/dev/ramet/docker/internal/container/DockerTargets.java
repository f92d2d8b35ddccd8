package dev.ramet.docker.internal.container;

import static dev.ramet.fuzz.Target.latin;

import dev.ramet.docker.internal.http.DockerJson;
import dev.ramet.docker.internal.http.Fields;
import dev.ramet.docker.internal.http.Query;
import dev.ramet.fuzz.Target;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

public final class DockerTargets {
    private DockerTargets() {}

    public static List<Target> all() {
        return List.of(
                Target.ofBytes("docker-bodies", DockerTargets::readBody, latin("""
                        {"Cmd": ["a"], "Env": ["A=b"], "Tty": true, "Volumes": {"/v": {}}, "Healthcheck": {"Test": ["CMD", "a"], "Interval": 1000000000},
                         "HostConfig": {"Memory": 268435456, "NanoCpus": 500000000, "CpusetCpus": "0", "CapAdd": ["NET_ADMIN"], "ConsoleSize": [1, 2],
                          "Ulimits": [{"Name": "nofile", "Soft": 1, "Hard": 2}], "Sysctls": {"net.core.somaxconn": "1"}, "ShmSize": 1048576,
                          "RestartPolicy": {"Name": "on-failure", "MaximumRetryCount": 1}, "Tmpfs": {"/t": "size=1m"}, "Binds": ["v:/w:ro"],
                          "Mounts": [{"Type": "tmpfs", "Target": "/m", "TmpfsOptions": {"SizeBytes": 4096, "Mode": 448}}],
                          "PortBindings": {"80/tcp": [{"HostIp": "127.0.0.1", "HostPort": "8000-8001"}]}}}""")),
                Target.ofText("docker-queries", DockerTargets::readQuery, """
                        since=1.5&h=24&filters={"label":["a%3Db"],"until":{"1h":true,"2026-01-31T12:00:00Z":true}}"""));
    }

    private static void readBody(byte[] input) {
        Fields request = new Fields("", DockerJson.parse(input, "the request"));
        Fields host = request.object("HostConfig");
        SentFields.read(request, host);
        HostOptions.checkTheUnchangeable(host);
        CreateRoute.process(request, List.of(), false, host.size("ConsoleSize"), false);
        NetworkOptions.ports(host, request.keys("ExposedPorts"), List::getFirst);
        HostOptions.machine(host);
        HostOptions.security(host, new ArrayList<>());
        HostOptions.restart(host);
        HealthOptions.read(request.object("Healthcheck"));
        // The other containers are not there to ask.
        if (!host.has("VolumesFrom")) {
            MountOptions.read(request, host, Map.of(), null);
        }
        request.refuseTheRest();
    }

    private static void readQuery(String text) {
        Query query = new Query(text);
        query.time("since");
        query.terminalSize();
        var _ = query.<Instant>filters()
                .until(time -> time)
                .labels(_ -> Map.of("a", "b"))
                .test()
                .test(Instant.EPOCH);
    }
}
