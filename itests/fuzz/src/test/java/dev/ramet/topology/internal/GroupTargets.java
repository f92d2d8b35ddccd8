package dev.ramet.topology.internal;

import static dev.ramet.fuzz.Target.latin;

import dev.ramet.fuzz.Scratch;
import dev.ramet.fuzz.Stored;
import dev.ramet.fuzz.Target;
import java.util.List;

public final class GroupTargets {
    private GroupTargets() {}

    public static List<Target> all() {
        return List.of(Target.ofBytes("group-snapshots", GroupTargets::read, latin("""
                {"format": 1, "name": "a", "id": "1", "group": "b", "created": "2026-01-31T12:00:00Z", "complete": true, "layout": {
                 "networks": [{"name": "n", "subnet": {"address": "10.9.0.0", "prefix_length": 24}, "full_name": "m"}],
                 "members": [{"service": "s", "hostname": "h", "joins": [{"network": "n"}], "aliases": ["c@n"], "stop_grace": "PT9S",
                  "ports": [{"host_ip": "127.0.0.1", "host_port": 0, "guest_port": 80, "protocol": "tcp"}]}]}}""")));
    }

    private static void read(byte[] input) throws Exception {
        CutRecord sent = CutRecord.FORMAT.read(Scratch.file(input));
        Stored.assertWhole(
                CutRecord.begin(sent.name(), sent.group(), sent.layout().forCopies()));
    }
}
