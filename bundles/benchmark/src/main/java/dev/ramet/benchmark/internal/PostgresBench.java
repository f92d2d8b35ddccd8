package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.snapshot.PoolSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.HostTool;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The time until PostgreSQL answers a first query with the right row: from a cold boot, and from a clone. */
record PostgresBench(Rig rig, String image, int runs) {
    static final String SUBJECT = "PostgreSQL clone to first query";

    private static final String POOLED = "the same, from a pool";
    private static final String QUERY = "select answer from ramet_bench";
    private static final String CREATE = "create table ramet_bench as select 42 as answer";
    private static final String TRUST = "POSTGRES_HOST_AUTH_METHOD=trust";
    private static final HostTool PSQL = new HostTool("psql", "postgresql-client");
    private static final int BOOTS = 3;

    List<Report> measure() {
        PSQL.availability().require();
        rig.say("Preparing PostgreSQL");
        String source = rig.name("postgres");
        rig.ramet("run", "-d", "--no-cache", "--name", source, "-p", "5432", "-e", TRUST, image);
        awaitAnswer(source, "select 1");
        query(source, CREATE);

        rig.say("Timing " + BOOTS + " cold boots and " + runs + " clones");
        // Booting the same VM again keeps the making of the data directory out of the baseline.
        Samples boots = new Samples();
        for (int boot = 0; boot < BOOTS; boot++) {
            rig.ramet("stop", "-t", "60", source);
            boots.time(() -> {
                rig.ramet("start", source);
                requireRow(awaitAnswer(source, QUERY));
            });
        }
        rig.ramet("snapshot", "create", source, "--tag", source);
        rig.remove(source);

        Samples clones = timeClones(source);
        rig.plot.add(SUBJECT, clones);
        List<Report> reports = new ArrayList<>(
                List.of(Report.timed(SUBJECT, clones, "cold boot", boots).fasterBy(12)));
        reports.addAll(rig.orSkip(POOLED, () -> pooled(source)));
        rig.clear();
        reports.addAll(new MemoryModeBench(rig, source, runs, mode -> firstQuery(source, mode)).measure());
        return reports;
    }

    private Samples timeClones(String snapshot) {
        Samples clones = new Samples();
        for (int run = 0; run < runs; run++) {
            rig.awaitRefills();
            Rig.rest(Duration.ofMillis(200));
            clones.time(() -> firstQuery(snapshot, VmSpec.Backends.AUTO));
            rig.remove(snapshot);
        }
        return clones;
    }

    private List<Report> pooled(String snapshot) {
        rig.say("Timing " + runs + " clones from a pool, and Podman's starts of the same image");
        Samples podman = timePodman();
        try (Undo afterwards = new Undo()) {
            afterwards.add(() -> rig.services.pools().set(snapshot, PoolSpec.of(0)));
            rig.ramet("pool", "set", snapshot, "2", "--warm-cmd", "psql -h 127.0.0.1 -U postgres -c '" + QUERY + "'");
            Samples pooled = timeClones(snapshot);
            rig.plot.add(POOLED, pooled);
            rig.plot.addBaseline("podman start to first query", podman);
            return List.of(Report.timed(POOLED, pooled, "podman start", podman).atMost(1));
        }
    }

    /** On the host's loopback, which is Podman's quickest network. Starting one container again keeps initdb out. */
    private Samples timePodman() {
        Samples starts = new Samples();
        InetSocketAddress address = freeAddress();
        try (Podman podman = new Podman(rig)) {
            String id = podman.pull(rig.anywhere(image));
            String name = podman.container("postgres");
            podman.run(
                    "create",
                    "--name",
                    name,
                    "--network",
                    "host",
                    "-e",
                    TRUST,
                    id,
                    "postgres",
                    "-k",
                    "/tmp",
                    "-h",
                    PublishedPort.LOOPBACK,
                    "-p",
                    "" + address.getPort());
            for (int run = -1; run < runs; run++) {
                String sql = run < 0 ? CREATE + "; " + QUERY : QUERY;
                (run < 0 ? new Samples() : starts).time(() -> {
                    podman.run("start", name);
                    requireRow(Rig.retry(
                            () -> {
                                requireListening(address);
                                return query(rig, PublishedPort.LOOPBACK, address.getPort(), sql);
                            },
                            () -> true,
                            Duration.ofMillis(1)));
                });
                podman.run("stop", name);
                Rig.rest(Duration.ofMillis(200));
            }
        }
        return starts;
    }

    private static InetSocketAddress freeAddress() {
        try (ServerSocket socket = new ServerSocket(0)) {
            return new InetSocketAddress(InetAddress.ofLiteral(PublishedPort.LOOPBACK), socket.getLocalPort());
        } catch (IOException e) {
            throw RametException.cannot("find a free port", e);
        }
    }

    /** Far cheaper than a psql that fails. */
    private static void requireListening(InetSocketAddress address) {
        try {
            SocketChannel.open(address).close();
        } catch (IOException e) {
            throw RametException.cannot("reach Podman's PostgreSQL", e);
        }
    }

    /** The clone has the snapshot's name. */
    private void firstQuery(String snapshot, String memoryMode) {
        requireRow(query(rig.ramet("clone", snapshot, "--name", snapshot, "--memory-mode", memoryMode), QUERY));
    }

    private String awaitAnswer(String vm, String sql) {
        return Rig.retry(
                () -> query(vm, sql),
                () -> !rig.services.vms().get(vm).info().ports().isEmpty(),
                Duration.ofMillis(100));
    }

    private String query(String vm, String sql) {
        PublishedPort port = rig.services.vms().get(vm).info().ports().stream()
                .findFirst()
                .orElseThrow(() -> new RametException(
                        "PostgreSQL exited; its image must start with POSTGRES_HOST_AUTH_METHOD=trust"));
        return query(rig, port.hostIp(), port.hostPort(), sql);
    }

    static String query(Rig rig, String host, int port, String sql) {
        return rig.run(
                PSQL,
                "-XAtwq",
                "-c",
                sql,
                "host=%s port=%d user=postgres sslmode=disable gssencmode=disable".formatted(host, port));
    }

    private static void requireRow(String answer) {
        if (!answer.equals("42")) {
            throw new RametException("PostgreSQL answered \"" + answer + "\" where 42 was stored");
        }
    }
}
