package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.chaos.Chaos;
import dev.ramet.itests.chaos.Tally;
import dev.ramet.itests.rig.OnBothEngines;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Nothing that was acknowledged is lost, and nothing is left behind, whatever dies. */
@Slow
class ChaosTest {
    private static final long SEED = Long.getLong("ramet.seed", 1);
    private static final int OPERATIONS = Integer.getInteger("ramet.operations", 5000);

    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    @BeforeAll
    static void allowCrashPoints() {
        HOST.assumeUserfaultfd();
        HOST.setVariable(
                "RAMET_JAVA_OPTIONS", "-Dramet.crashes=" + HOST.folder().resolve("crashes"));
        HOST.text("ramet daemon stop");
    }

    @OnBothEngines
    void aShortRunLeavesNothingAndAPlantedLeakIsFound(String engine) {
        Chaos chaos = new Chaos(HOST, engine, SEED, 3);
        HOST.text("""
                ip link add planted type bridge; nft add table inet planted; mkdir planted "$RAMET_HOME/vms/planted"; mount -t tmpfs none planted
                cd "$RAMET_HOME/vms"; socat UNIX-LISTEN:planted.sock - < /dev/null &> /dev/null & echo $! > ~/planted.pid; eventually test -S planted.sock
                """);
        assertEquals(
                Set.of("link", "rule", "mount", "file", "process", "socket"),
                chaos.leaks(Duration.ZERO).stream()
                        .map(leak -> leak.split(" ")[0])
                        .collect(Collectors.toSet()));
        HOST.text(
                "ip link delete planted; nft delete table inet planted; umount planted; rmdir planted \"$RAMET_HOME/vms/planted\"; kill $(< planted.pid)");

        chaos.run(30, 4);
        Tally tally = chaos.finish();
        assertTrue(tally.sum("killed") >= 3 && tally.sum("checked") > 0, tally::toString);
    }

    @OnBothEngines
    void thousandsOfOperationsWithAKillForEveryTen(String engine) {
        Chaos chaos = new Chaos(HOST, engine, SEED, 8);
        chaos.run(OPERATIONS, OPERATIONS / 10);
        Tally tally = chaos.finish();
        System.out.println(tally);
        assertEquals(OPERATIONS / 10, tally.sum("killed"));
        assertTrue(tally.sum("passed") > OPERATIONS * 0.3, tally::toString);
        assertEquals(List.of(), chaos.unproven());
    }

    @OnBothEngines
    void theDaemonDiesAtEveryStepThatTakesSomething(String engine) {
        Chaos chaos = new Chaos(HOST, engine, SEED, 1);
        int crashes = chaos.crashAtEveryStep();
        System.out.println(crashes + " crashes\n" + chaos.finish());
        assertTrue(crashes > 40, "only " + crashes + " crashes");
    }
}
