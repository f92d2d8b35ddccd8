package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import dev.ramet.sdk.ClonePool;
import dev.ramet.sdk.Ramet;
import dev.ramet.sdk.RametFailure;
import dev.ramet.sdk.Snapshot;
import dev.ramet.sdk.Template;
import dev.ramet.support.Undo;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;

/** What a test of one second waits between its end and the next one's start, with the Java client's own pool. */
record JunitBench(Rig rig, String image, int runs) {
    static final String SUBJECT = "JUnit: the wait for a fresh PostgreSQL";
    private static final int BOOTS = 3;
    private static final Duration TEST = Duration.ofSeconds(1);

    List<Report> measure() {
        rig.say("Timing " + BOOTS + " cold starts, and the waits of " + runs + " tests");
        try (Undo cleanUp = new Undo()) {
            Ramet ramet = rig.client();
            Template template = Template.image(image)
                    .withPorts(5432)
                    .withEnvironment("POSTGRES_HOST_AUTH_METHOD=trust")
                    .withHealthCheck("pg_isready -h 127.0.0.1");
            Snapshot snapshot = ramet.prepare(rig.name("junit"), template, _ -> {});
            cleanUp.add(() -> rig.services.groups().removeSnapshot(snapshot.tag(), true));
            Samples cold = new Samples();
            for (int boot = 0; boot < BOOTS; boot++) {
                cold.time(() -> rig.ramet(
                        "run",
                        "--no-cache",
                        "--name",
                        rig.name("cold"),
                        "-p",
                        "5432",
                        "-e",
                        "POSTGRES_HOST_AUTH_METHOD=trust",
                        "--health-cmd",
                        "pg_isready -h 127.0.0.1",
                        "--wait",
                        image));
                rig.clear();
            }
            return List.of(
                    Report.timed(SUBJECT, waits(snapshot), "a cold start", cold).atMost(0.05));
        } catch (RametFailure e) {
            throw new RametException(String.valueOf(e.getMessage()), e);
        }
    }

    /** It takes and discards clones as the JUnit extension does. */
    private Samples waits(Snapshot snapshot) {
        Samples waits = new Samples();
        try (ClonePool pool = snapshot.pool(1, _ -> {})) {
            long ended = System.nanoTime();
            for (int run = -1; run < runs; run++) {
                dev.ramet.sdk.Clone database = pool.take();
                try {
                    InetSocketAddress address = database.address();
                    long began = System.nanoTime();
                    if (run >= 0) {
                        waits.add(Duration.ofNanos(began - ended));
                    }
                    PostgresBench.query(
                            rig, address.getHostString(), address.getPort(), "create table only_once as select 42");
                    Rig.rest(TEST.minusNanos(System.nanoTime() - began));
                    ended = System.nanoTime();
                } finally {
                    pool.discard(database);
                }
            }
        }
        return waits;
    }
}
