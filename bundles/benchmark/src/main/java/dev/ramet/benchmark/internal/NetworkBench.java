package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.support.HostTool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What each network mode costs a clone, and what it carries through a published port. */
record NetworkBench(Rig rig, int runs) {
    private static final HostTool CURL = new HostTool("curl", "curl");
    private static final HostTool NSENTER = new HostTool("nsenter", "util-linux");
    private static final HostTool NFT = new HostTool("nft", "nftables");
    private static final int FILE_MIB = 16;

    /** Many short downloads by turns, since a guest's speed drifts by a fifth within seconds. */
    private static final int DOWNLOADS_FOR_A_RUN = 4;

    private static final List<String> SERVER =
            List.of("sh", "-c", "truncate -s " + FILE_MIB + "M /dev/shm/file; exec httpd -f -h /dev/shm");
    private static final Duration PAUSE = Duration.ofMillis(300);

    List<Report> measure() {
        String none = rig.name("none");
        rig.snapshotBusybox(none, SERVER, "--network", "none");
        List<Report> reports = new ArrayList<>();
        for (String mode : List.of("rootless", "bridged", "routed")) {
            reports.addAll(rig.orSkip("network " + mode, () -> measure(mode, none)));
            rig.clear();
        }
        return reports;
    }

    private List<Report> measure(String mode, String none) {
        String snapshot = rig.name(mode);
        List<String> options = new ArrayList<>(List.of("--network", mode, "--publish", "80"));
        // A range for documentation, which leads nowhere.
        options.addAll(mode.equals("routed") ? List.of("--ipv6-prefix", "2001:db8:be:c::/64") : List.of());
        rig.snapshotBusybox(snapshot, SERVER, options.toArray(String[]::new));
        rig.say("Timing " + runs + " clones and downloads with the network " + mode);
        return List.of(
                clones(mode + ": clone, no pool", snapshot, none, false),
                clones(mode + ": clone, nothing made ahead", snapshot, none, true),
                throughput(mode, snapshot));
    }

    private Report clones(String subject, String snapshot, String none, boolean nothingAhead) {
        Samples connected = new Samples();
        Samples apart = new Samples();
        for (int run = -1; run < runs; run++) {
            timeClone(snapshot, nothingAhead, run < 0 ? new Samples() : connected);
            timeClone(none, nothingAhead, run < 0 ? new Samples() : apart);
        }
        return Report.timed(subject, connected, "--network none", apart).atMost(1.2);
    }

    private void timeClone(String snapshot, boolean nothingAhead, Samples samples) {
        if (nothingAhead) {
            rig.services.pools().prune();
        }
        rig.awaitRefills();
        Rig.rest(PAUSE);
        samples.time(() -> rig.ramet("clone", snapshot, "--name", rig.name("clone")));
        rig.remove(rig.name("clone"));
    }

    /** The baseline is another clone with its router's rules removed, and the client on its tap. */
    private Report throughput(String mode, String snapshot) {
        VmInfo published = startServer(snapshot, "published");
        VmInfo bare = startServer(snapshot, "bare");
        rig.services.pools().prune();
        if (!published.network().equals(mode)) {
            throw new RametException("this host allows no tap");
        }
        inRouter(bare, List.of(NFT.path().toString(), "flush", "ruleset"));
        Samples through = new Samples();
        Samples direct = new Samples();
        for (int run = -2; run < runs * DOWNLOADS_FOR_A_RUN; run++) {
            Duration one = seconds(rig.run(
                    CURL, download(published.ports().getFirst().hostSide()).toArray(String[]::new)));
            Duration other = seconds(inRouter(
                    bare,
                    Stream.concat(Stream.of(CURL.path().toString()), download("10.0.2.15").stream())
                            .toList()));
            if (run >= 0) {
                through.add(one);
                direct.add(other);
            }
        }
        double ours = FILE_MIB * 1000 / through.median();
        double theirs = FILE_MIB * 1000 / direct.median();
        return Report.ratio(mode + ": through a published port", ours, "MiB/s", "on a bare tap", theirs)
                .atLeast(0.9);
    }

    private VmInfo startServer(String snapshot, String part) {
        rig.ramet("clone", snapshot, "--name", rig.name(part));
        rig.ramet("exec", rig.name(part), "sh", "-c", "until netstat -ltn | grep -q ':80 '; do sleep 0.1; done");
        return rig.services.vms().get(rig.name(part)).info();
    }

    private static List<String> download(String server) {
        return List.of(
                "--disable",
                "--silent",
                "--show-error",
                "--fail",
                "--noproxy",
                "*",
                "--output",
                "/dev/null",
                "--write-out",
                "%{time_total} %{size_download}",
                "http://" + server + "/file");
    }

    private static Duration seconds(String printed) {
        if (!printed.endsWith(" " + ((long) FILE_MIB << 20))) {
            throw new RametException("a download was cut short: " + printed);
        }
        return Duration.ofNanos((long) (1e9
                * Double.parseDouble(printed.substring(0, printed.indexOf(' ')).replace(',', '.'))));
    }

    private String inRouter(VmInfo vm, List<String> command) {
        List<String> words = new ArrayList<>(List.of("--target", "" + vm.pid(), "--net"));
        try {
            if (!Files.isSameFile(Path.of("/proc/self/ns/user"), Path.of("/proc/" + vm.pid() + "/ns/user"))) {
                words.addAll(List.of("--user", "--preserve-credentials"));
            }
        } catch (IOException e) {
            throw RametException.cannot("find the VM's namespaces", e);
        }
        words.addAll(command);
        return rig.run(NSENTER, words.toArray(String[]::new));
    }
}
