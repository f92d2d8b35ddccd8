package dev.ramet.compose;

import static dev.ramet.fuzz.Target.latin;

import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.fuzz.Scratch;
import dev.ramet.fuzz.Target;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

public final class ComposeTargets {
    private ComposeTargets() {}

    public static List<Target> all() {
        return List.of(
                Target.ofBytes("compose-files", ComposeTargets::readProject, latin("""
                        name: ${NAME:-a}
                        x-a: &a {image: a, restart: "on-failure:2", labels: [a=b], stop_grace_period: 1s, stop_signal: SIGINT}
                        services:
                          a:
                            <<: *a
                            command: a 'b c'
                            environment: {A: $$b, B: }
                            ports: ["80-81:80-81/udp", {target: 82, published: "82", host_ip: 127.0.0.1}]
                            depends_on: {b: {condition: service_healthy}}
                            networks: {n: {aliases: [c], ipv4_address: 10.9.0.9}}
                            extra_hosts: ["a:192.0.2.1"]
                          b:
                            <<: *a
                            healthcheck: {test: [CMD, a], interval: 1s, retries: 2}
                            deploy: {replicas: 2, resources: {limits: {cpus: "0.5", memory: 256m}}}
                        networks: {n: {internal: true, ipam: {config: [{subnet: 10.9.0.0/24}]}}}
                        """), latin("""
                        services:
                          a:
                            build: {context: ., args: [A=b], target: t}
                            volumes: ["v:/v:ro", ./:/w, {type: tmpfs, target: /t, tmpfs: {size: 1m}}]
                            env_file: [{path: none, required: false}]
                            secrets: [{source: s, target: t, mode: 0400}]
                            configs: [c]
                            ulimits: {nofile: {soft: 1, hard: 2}}
                            cap_add: [NET_ADMIN]
                            sysctls: [net.core.somaxconn=1]
                            post_start: [{command: a}]
                          b: {extends: {service: a}, profiles: [p], cap_add: !reset [], volumes: !override [/a]}
                        volumes: {v: }
                        secrets: {s: {file: input}}
                        configs: {c: {content: a}}
                        ---
                        services: {a: {cpuset: "0", shm_size: 1m, dns: 192.0.2.1, user: "1:1"}}
                        """)),
                Target.ofBytes(
                        "env-files",
                        input -> EnvFile.read(Scratch.file(input), Map.of("O", "o"), new HashMap<>(), Progress.SILENT),
                        latin("# a\nexport A=b # c\nO\nB='a\\'b'\nC: \"\\n\\0101\\$ ${A:+${D:-$O}} $$\"\nE=${A?a}\n")));
    }

    private static void readProject(byte[] input) throws IOException {
        Path file = Scratch.file(input);
        ComposeFile project = new ComposeFile(
                new ProjectOptions(List.of(file), null, List.of(), null),
                new Caller(file.getParent(), Map.of(), Progress.SILENT));
        project.group(project.name());
    }
}
