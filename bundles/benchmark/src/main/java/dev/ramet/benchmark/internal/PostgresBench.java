package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.snapshot.PoolSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.HostTool;
import dev.ramet.support.Undo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The time until PostgreSQL answers a first query with the right row: from a cold boot, and from a clone. */
record PostgresBench(Rig rig, String image, int runs) {
    static final String SUBJECT = "PostgreSQL clone to first query";

    static final String POOLED = "the same, from a pool";
    static final String QUERY = "select answer from ramet_bench";
    static final String CREATE = "create table ramet_bench as select 42 as answer";
    static final String TRUST = "POSTGRES_HOST_AUTH_METHOD=trust";
    private static final HostTool PSQL = new HostTool("psql", "postgresql-client");
    private static final int BOOTS = 3;

    List<Report> measure() {
        rig.say("Preparing PostgreSQL");
        String source = rig.name("postgres");
        startSource(source);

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
        rig.turnIntoSnapshot(source);

        Samples clones = timeClones(source);
        rig.plot.add(SUBJECT, clones);
        List<Report> reports = new ArrayList<>(
                List.of(Report.timed(SUBJECT, clones, "cold boot", boots).fasterBy(12)));

        rig.clear();
        reports.addAll(new MemoryModeBench(rig, source, runs, mode -> firstQuery(source, mode)).measure());
        return reports;
    }

    /** Returns once it has the benchmark's table. */
    void startSource(String name, String... options) {
        rig.require(PSQL);
        rig.ramet(Stream.of(
                        List.of("run", "-d", "--no-cache", "--name", name, "-p", "5432", "-e", TRUST),
                        List.of(options),
                        List.of(image))
                .flatMap(List::stream)
                .toArray(String[]::new));
        awaitAnswer(name, "select 1");
        query(name, CREATE);
    }

    Samples timeClones(String snapshot) {
        Samples clones = new Samples();
        for (int run = 0; run < runs; run++) {
            rig.awaitRefills();
            Rig.rest(Duration.ofMillis(200));
            clones.time(() -> firstQuery(snapshot, VmSpec.Backends.AUTO));
            rig.remove(snapshot);
        }
        return clones;
    }

    Samples timePooled(String snapshot) {
        try (Undo afterwards = new Undo()) {
            afterwards.add(() -> rig.services.pools().set(snapshot, PoolSpec.of(0)));
            rig.ramet("pool", "set", snapshot, "2", "--warm-cmd", "psql -h 127.0.0.1 -U postgres -c '" + QUERY + "'");
            return timeClones(snapshot);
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

    String query(String vm, String sql) {
        PublishedPort port = rig.services.vms().get(vm).info().ports().stream()
                .findFirst()
                .orElseThrow(() -> new RametException(
                        "PostgreSQL exited; its image must start with POSTGRES_HOST_AUTH_METHOD=trust"));
        return query(rig, port.hostIp(), port.hostPort(), sql);
    }

    static String query(Rig rig, String host, int port, String sql) {
        return rig.run(PSQL, "-XAtwq", "-c", sql, connection(host, port));
    }

    static String connection(String host, int port) {
        return "host=%s port=%d user=postgres sslmode=disable gssencmode=disable".formatted(host, port);
    }

    static void requireRow(String answer) {
        if (!answer.equals("42")) {
            throw new RametException("PostgreSQL answered \"" + answer + "\" where 42 was stored");
        }
    }
}
