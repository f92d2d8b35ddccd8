package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The workload sees nothing of the commands that Ramet kills beside it. */
class OrphanTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().onQuickestEngine();

    /** The workload starts no process, so each line that it prints stands for a child that was handed to it. */
    private static final String WATCHING = """
            watching() { quietly ramet run -di --name a "$@" builtin/busybox sh -c 'trap "echo SIGCHLD" CHLD; while :; do read -r line; done'; }
            left() { ramet exec $1 ps -o stat,args > processes; echo $(grep -o -e '^Z.*' -e 'sleep [0-9]*$' processes | sort -u); }
            leaves() { [ "$(left $1)" = "$2" ]; }
            """;

    @Test
    void aCheckThatTimesOutLeavesNothing() {
        assertEquals("", HOST.text(WATCHING + """
                watching --health-cmd '[ ! -e /ran ] || exit 1; setsid sleep 71 & (sleep 72 &); : > /ran; sleep 73; true' \\
                    --health-timeout 2s --health-interval 1s --health-retries 1
                eventually is a health unhealthy; ramet exec a test -e /ran; eventually leaves a ''
                ramet logs a
                """));
    }

    @Test
    void aKilledCommandLeavesOnlyItsDaemonsAndSoDoesOneInAClone() {
        assertEquals("", HOST.text(WATCHING + """
                watching
                ramet exec a sh -c 'setsid sleep 71 & (sleep 72 &); sleep 73; true' & client=$!
                eventually runs a 'sleep 73'; clone=$(ramet fork a); kill -9 $client
                for vm in a $clone; do
                    eventually leaves $vm 'sleep 71'; ramet exec $vm killall sleep; eventually leaves $vm ''; ramet logs $vm
                done
                """));
    }

    @Test
    void aDetachedCommandsOrphansAreNotTheWorkloads() {
        assertEquals("", HOST.text(WATCHING + """
                watching
                ramet exec -d a sh -c '(sleep 71 &); sleep 72; true'; eventually leaves a 'sleep 71 sleep 72'
                ramet exec a killall sleep; eventually leaves a ''; ramet logs a
                """));
    }

    /** Many at once, so that a command often runs ahead of the process that started it. */
    @Test
    void aCommandsParentHasItsNameFromTheStart() {
        assertEquals("ramet-init\nramet-reaper", HOST.text("""
                quietly ramet run -d --name a --cpus 2 --init builtin/busybox sh -c 'read -r name < /proc/1/comm; echo $name; exec sleep 1000'
                eventually runs a 'sleep 1000'; ramet logs a
                seq 200 | xargs -P 8 -I {} ramet exec a sh -c 'read -r name < /proc/$PPID/comm; echo $name' | sort -u
                """));
    }

    @Slow
    @Test
    void postgresOutlastsChecksThatTimeOut() throws IOException {
        assertEquals("unhealthy\n0", HOST.text("""
                quietly ramet run -d --name db -m 512m -p 5432 --health-cmd 'echo >> /tmp/checks; sleep 100; true' \\
                    --health-timeout 1s --health-interval 1s --health-retries 1 '%s'
                eventually sql db 'select 1'; ramet exec db rm -f /tmp/checks
                eventually ramet exec db sh -c '[ $(wc -l < /tmp/checks) -ge 3 ]'
                field db health; logged db 'terminated by signal' || true
                """.formatted(TestImages.postgres())));
    }
}
