package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.support.HostTool;
import dev.ramet.support.Parallel;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Copies of a group of SSH servers, restored beside booted: the time to a login on every node, and their memory. */
record LabBench(Rig rig, Path file) {
    static final String SUBJECT = "lab";
    private static final HostTool SSH = new HostTool("ssh", "openssh-client");
    private static final HostTool KEYGEN = new HostTool("ssh-keygen", "openssh-client");
    private static final int AT_ONCE = 4;
    private static final Duration SETTLING = Duration.ofSeconds(20);

    private record Outcome(double meanMs, double pssMib) {}

    List<Report> measure() {
        try (Undo cleanUp = new Undo()) {
            Path folder = Rig.newFolder(cleanUp);
            Path key = folder.resolve("key");
            rig.run(KEYGEN, "-q", "-N", "", "-t", "ed25519", "-f", key.toString());
            String learner = Files.readString(folder.resolve("key.pub")).strip();
            String tag = rig.name("lab");
            rig.say("Preparing the lab");
            up(tag, learner, "--wait");
            logIn(tag, key);
            rig.ramet("group", "snapshot", tag, "--tag", tag);
            rig.clear();
            List<Report> reports = new ArrayList<>();
            for (int copies : List.of(3, 8)) {
                rig.say("Booting, and then restoring, " + copies + " copies");
                Outcome booted = start(copies, key, name -> up(name, learner, "--no-cache"));
                Outcome restored = start(
                        copies,
                        key,
                        name -> rig.ramet("group", "clone", tag, "--name", name, "-e", "LEARNER_KEY=" + learner));
                reports.add(Report.ratio(
                                "lab, " + copies + " copies: mean time to SSH",
                                restored.meanMs(),
                                "ms",
                                "booted",
                                booted.meanMs())
                        .fasterBy(8));
                reports.add(Report.ratio(
                                "lab, " + copies + " copies: PSS after 20 s",
                                restored.pssMib(),
                                "MiB",
                                "booted",
                                booted.pssMib())
                        .atMost(0.45));
            }
            return reports;
        } catch (IOException e) {
            throw RametException.cannot("make a key", e);
        }
    }

    private void up(String name, String learner, String option) {
        rig.rametWith(Map.of("LEARNER_KEY", learner), "up", "-f", file.toString(), "--name", name, option);
    }

    private Outcome start(int copies, Path key, Consumer<String> command) {
        Queue<Long> nanos = new ConcurrentLinkedQueue<>();
        Parallel.forEach(
                IntStream.range(0, copies)
                        .mapToObj(number -> rig.name("copy" + number))
                        .toList(),
                AT_ONCE,
                name -> {
                    long began = System.nanoTime();
                    command.accept(name);
                    logIn(name, key);
                    nanos.add(System.nanoTime() - began);
                });
        Rig.rest(SETTLING);
        double pss = Memory.proportional(rig.vms().stream().flatMap(Memory::processesOf));
        rig.clear();
        return new Outcome(
                nanos.stream().mapToDouble(time -> time / 1e6).average().orElseThrow(), pss);
    }

    private void logIn(String group, Path key) {
        List<VmInfo> nodes = rig.services.groups().get(group).vms();
        Parallel.forEach(nodes, nodes.size(), node -> {
            PublishedPort port = node.ports().stream()
                    .filter(one -> one.guestPort() == 22)
                    .findFirst()
                    .orElseThrow(() -> new RametException(node.name() + " does not publish port 22"));
            Rig.retry(
                    () -> rig.run(
                            SSH,
                            "-F",
                            "none",
                            "-i",
                            key.toString(),
                            "-o",
                            "BatchMode=yes",
                            "-o",
                            "IdentitiesOnly=yes",
                            "-o",
                            "StrictHostKeyChecking=no",
                            "-o",
                            "UserKnownHostsFile=/dev/null",
                            "-o",
                            "KexAlgorithms=curve25519-sha256",
                            "-p",
                            "" + port.hostPort(),
                            "root@" + port.hostIp(),
                            "true"),
                    () -> true,
                    Duration.ofMillis(250));
        });
    }
}
