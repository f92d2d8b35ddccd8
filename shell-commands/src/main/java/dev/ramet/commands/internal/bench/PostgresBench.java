package dev.ramet.commands.internal.bench;

import dev.ramet.api.RametException;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.HostTool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The time until PostgreSQL answers a first query with the right row: from a cold boot, and from a clone. */
record PostgresBench(Rig rig, String image, int runs) {
    static final String SUBJECT = "PostgreSQL clone to first query";

    private static final HostTool PSQL = new HostTool("psql", "postgresql-client");
    private static final int BOOTS = 3;

    List<Report> measure() {
        PSQL.availability().require();
        rig.say("Preparing PostgreSQL");
        String source = rig.name("postgres");
        rig.ramet(
                "run",
                "-d",
                "--no-cache",
                "--name",
                source,
                "-p",
                "5432",
                "-e",
                "POSTGRES_HOST_AUTH_METHOD=trust",
                image);
        awaitAnswer(source, "select 1");
        query(source, "create table ramet_bench as select 42 as answer");

        rig.say("Timing " + BOOTS + " cold boots and " + runs + " clones");
        // Booting the same VM again keeps the making of the data directory out of the baseline.
        Samples boots = new Samples();
        for (int boot = 0; boot < BOOTS; boot++) {
            rig.ramet("stop", "-t", "60", source);
            boots.time(() -> {
                rig.ramet("start", source);
                requireRow(awaitAnswer(source, "select answer from ramet_bench"));
            });
        }
        rig.ramet("snapshot", "create", source, "--tag", source);
        rig.remove(source);

        Samples clones = new Samples();
        for (int run = 0; run < runs; run++) {
            clones.time(() -> firstQuery(source, VmSpec.Backends.AUTO));
            rig.remove(source);
            Rig.rest(Duration.ofMillis(200));
        }
        List<Report> reports =
                new ArrayList<>(List.of(Report.faster(SUBJECT, clones.median(), "cold boot", boots.median(), 12)));
        reports.addAll(new MemoryModeBench(rig, source, runs, mode -> firstQuery(source, mode)).measure());
        return reports;
    }

    /** The clone has the snapshot's name. */
    private void firstQuery(String snapshot, String memoryMode) {
        requireRow(query(
                rig.ramet("clone", snapshot, "--name", snapshot, "--memory-mode", memoryMode),
                "select answer from ramet_bench"));
    }

    private String awaitAnswer(String vm, String sql) {
        long deadline = System.nanoTime() + Duration.ofMinutes(5).toNanos();
        while (true) {
            try {
                return query(vm, sql);
            } catch (RametException e) {
                if (System.nanoTime() > deadline
                        || rig.services.vms().get(vm).info().ports().isEmpty()) {
                    throw e;
                }
                Rig.rest(Duration.ofMillis(100));
            }
        }
    }

    private String query(String vm, String sql) {
        PublishedPort port = rig.services.vms().get(vm).info().ports().stream()
                .findFirst()
                .orElseThrow(() -> new RametException(
                        "PostgreSQL exited; its image must start with POSTGRES_HOST_AUTH_METHOD=trust"));
        return rig.run(
                PSQL,
                "-XAtw",
                "-c",
                sql,
                "host=%s port=%d user=postgres sslmode=disable gssencmode=disable"
                        .formatted(port.hostIp(), port.hostPort()));
    }

    private static void requireRow(String answer) {
        if (!answer.equals("42")) {
            throw new RametException("PostgreSQL answered \"" + answer + "\" where 42 was stored");
        }
    }
}
