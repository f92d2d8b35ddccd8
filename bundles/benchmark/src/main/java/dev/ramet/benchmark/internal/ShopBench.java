package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.support.HostTool;
import dev.ramet.support.Parallel;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A copy of a Compose project until a request has passed through all its services, beside Podman starting the same containers on the data
 * that they have made. Podman's share one network, which is kept between the rounds.
 */
record ShopBench(Rig rig, Path file, int runs) {
    static final String SUBJECT = "copy of a project, until it answers";

    private static final HostTool CURL = new HostTool("curl", "curl");

    List<Report> measure() {
        rig.say("Preparing the project in Ramet and in Podman");
        String name = rig.name("shop");
        Path override = file.resolveSibling("compose.override.yaml");
        rig.ramet(Stream.concat(
                        Stream.of("up", "--name", name, "-f", file.toString()),
                        Files.exists(override) ? Stream.of("-f", override.toString()) : Stream.empty())
                .toArray(String[]::new));
        List<VmInfo> members = rig.services.groups().get(name).vms();
        PublishedPort front = frontOf(name);
        awaitAnswer(front.hostSide());
        String engine =
                members.stream().map(VmInfo::hypervisor).distinct().sorted().collect(Collectors.joining(" and "));
        try (Undo afterwards = new Undo();
                Podman podman = new Podman(rig)) {
            String network = podman.container("network");
            List<String> options = List.of(
                    "-d",
                    "--name",
                    network,
                    "--network=slirp4netns",
                    "-p",
                    PublishedPort.LOOPBACK + "::" + front.guestPort());
            Path hosts = hostsFile(members, afterwards);
            podman.run(podman.runBusyboxAsIs(options, "/bin/sleep", "86400"));
            String address = podman.run("port", network, "" + front.guestPort());
            List<String> containers = members.stream()
                    .map(vm -> create(podman, vm, network, hosts))
                    .toList();
            rig.ramet("group", "snapshot", name, "--tag", name);
            rig.clear();

            Samples ours = new Samples();
            Samples theirs = new Samples();
            // The first round makes Podman's data, and is not counted.
            for (int run = -1; run < runs; run++) {
                Rig.rest(Duration.ofMillis(500));
                (run < 0 ? new Samples() : theirs).time(() -> {
                    Parallel.forEach(containers, containers.size(), container -> podman.run("start", container));
                    awaitAnswer(address);
                });
                Parallel.forEach(containers, containers.size(), container -> podman.run("stop", "-t", "2", container));
                (run < 0 ? new Samples() : ours).time(() -> {
                    rig.ramet("group", "clone", name, "--name", name);
                    awaitAnswer(frontOf(name).hostSide());
                });
                rig.services.groups().down(name, Duration.ZERO, true);
            }
            rig.plot.add(SUBJECT, ours);
            rig.plot.addBaseline("podman start of the same", theirs);
            return List.of(Report.timed(SUBJECT, ours, "podman start", theirs)
                    .atMost(0.5)
                    .on(engine));
        }
    }

    private PublishedPort frontOf(String group) {
        return rig.services.groups().get(group).vms().stream()
                .flatMap(vm -> vm.ports().stream())
                .findFirst()
                .orElseThrow(() -> RametException.invalid("the project publishes no port to ask"));
    }

    private void awaitAnswer(String address) {
        Rig.retry(
                () -> rig.run(CURL, "-sSf", "--noproxy", "*", "http://" + address), () -> true, Duration.ofMillis(10));
    }

    /** Podman's own is rewritten by each start, and a service that reads it meanwhile finds no names. */
    private static Path hostsFile(List<VmInfo> members, Undo afterwards) {
        String names = members.stream()
                .map(vm -> vm.labels().get(GroupInfo.SERVICE_LABEL))
                .collect(Collectors.joining(" "));
        try {
            Path file = Files.writeString(
                    Rig.newFolder(afterwards).resolve("hosts"), PublishedPort.LOOPBACK + " localhost " + names + "\n");
            return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("r--r--r--"));
        } catch (IOException e) {
            throw RametException.cannot("write a hosts file for Podman", e);
        }
    }

    private String create(Podman podman, VmInfo vm, String network, Path hosts) {
        ProcessSpec process =
                rig.services.vms().get(vm.name()).spec().workload().process();
        String container = podman.container(vm.name());
        List<String> words =
                new ArrayList<>(List.of("create", "--name", container, "--network", "container:" + network));
        words.addAll(List.of("--entrypoint=", "--user=" + process.user(), "--workdir=" + process.workingDirectory()));
        words.addAll(List.of("--no-hosts", "--volume=" + hosts + ":/etc/hosts:ro"));
        process.environment().forEach(variable -> words.add("--env=" + variable));
        for (MountSpec mount : vm.mounts()) {
            words.add("--volume=" + (mount instanceof MountSpec.Volume ? podman.volume(mount.source()) : mount.source())
                    + ":" + mount.target() + (mount.readOnly() ? ":ro" : ""));
        }
        words.add(podman.load(vm.imageId()));
        words.addAll(process.arguments());
        podman.run(words.toArray(String[]::new));
        return container;
    }
}
