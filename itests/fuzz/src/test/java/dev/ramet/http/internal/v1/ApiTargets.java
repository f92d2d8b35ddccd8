package dev.ramet.http.internal.v1;

import static dev.ramet.fuzz.Target.latin;

import dev.ramet.fuzz.Target;
import java.util.List;

public final class ApiTargets {
    private ApiTargets() {}

    public static List<Target> all() {
        return List.of(Target.ofBytes("api-bodies", ApiTargets::read, latin("""
                {"image": "a", "name": "b", "labels": {"a": "b"}, "command": ["a"], "entrypoint": [], "cpus": 1, "memory_mib": 256,
                 "mounts": ["/a:/b:ro"], "health_command": "true", "user": "1", "working_directory": "/", "wait": true}"""), latin("""
                {"snapshot": "a", "environment": {"A": "b"}, "ports": ["80"], "allow": ["*.a.io:443"], "secrets": ["a=B"], "ttl_seconds": 9}""")));
    }

    private static void read(byte[] input) {
        NewVm asked = Bodies.read(input, NewVm.class);
        Bodies.lease(asked.ttlSeconds(), asked.ownerPid());
        if (asked.snapshot() == null) {
            asked.toSpec(List::getFirst);
        } else {
            asked.toCloneSpec(List::getFirst);
        }
    }
}
