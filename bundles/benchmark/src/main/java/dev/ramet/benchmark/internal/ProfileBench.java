package dev.ramet.benchmark.internal;

import dev.ramet.api.memory.PageServerInfo;
import dev.ramet.api.memory.PageServers;
import dev.ramet.api.memory.ServeOptions;
import dev.ramet.api.service.PluginInfo;
import dev.ramet.api.snapshot.Snapshots;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** How much memory each guest profile's idle BusyBox holds, and how much of it a clone needs. */
record ProfileBench(Rig rig) {
    List<Report> measure() {
        List<String> prepared = rig.services.baselines().preparedProfiles();
        return rig.services.host().plugins().stream()
                .filter(plugin -> plugin.kind().equals("profile"))
                .map(PluginInfo::name)
                .flatMap(profile -> {
                    String subject = "profile " + profile;
                    return prepared.contains(profile)
                            ? rig.orSkip(subject, () -> measure(profile, subject)).stream()
                            : Stream.of(Report.skipped(subject, "run ramet setup --profile " + profile));
                })
                .toList();
    }

    private List<Report> measure(String profile, String subject) {
        String name = rig.name(profile);
        rig.snapshotBusybox(name, "--profile", profile);
        Snapshots snapshots = rig.services.snapshots();
        ServeOptions pageByPage = new ServeOptions(false, false, 0, 1, Duration.ZERO);
        try (PageServers.Hold _ =
                snapshots.serve(name, pageByPage, ProcessHandle.current().pid())) {
            rig.ramet("clone", name, "--name", name, "--memory-mode", "lazy");
            rig.ramet("exec", name, "true");
            long touched = snapshots.servers().stream()
                    .filter(server -> server.snapshot().equals(name))
                    .mapToLong(PageServerInfo::bytes)
                    .sum();
            String agent = rig.ramet("exec", "--vm", name, "grep", "VmRSS", "/proc/1/status");
            return List.of(
                    Report.amount(subject + ": snapshot", snapshots.get(name).diskBytes() / 1048576.0, "MiB"),
                    Report.amount(subject + ": working set, to the first exec", touched / 1048576.0, "MiB"),
                    Report.amount(
                            subject + ": the agent, resident",
                            Double.parseDouble(agent.replaceAll("[^0-9]", "")),
                            "KiB"));
        } finally {
            rig.clear();
        }
    }
}
