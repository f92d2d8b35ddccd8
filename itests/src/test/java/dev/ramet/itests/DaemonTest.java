package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** VMs outlive the daemon, and so do the commands that are attached to them. */
class DaemonTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().onQuickestEngine();

    private static final String IDLE = "ramet run -d --name a builtin/busybox sleep 1000 > /dev/null\n";

    /** A workload that prints megabytes between two connections to its port, which need no daemon. */
    private static final String PRINTING = """
            printing() {
                quietly ramet run -d --name a -p 80 builtin/busybox sh -c "echo 0; nc -l -p 80 -e echo begin
                    seq 100000 >&2; seq ${1:-200000}; nc -l -p 80 -e echo printed; exit 6"
                eventually logged a 0; at=$(ramet port a 80)
            }
            prints() { eventually eval 'socat -u TCP:$at - | grep printed'; }
            """;

    /** At the pace of the client that starts a daemon, it would wake 400 times. */
    @Test
    void aClientThatWaitsForAnothersDaemonLeavesItTheProcessor() {
        int wakings = Integer.parseInt(HOST.text("""
                mkdir -p waiting; exec 9> waiting/daemon.lock; flock 9
                RAMET_HOME=$PWD/waiting ramet daemon start 9>&- & sleep 2
                awk '/^voluntary/ { print $2 }' /proc/$!/status; kill $!; wait $! || true
                """));
        assertTrue(wakings > 0 && wakings < 100, "it woke " + wakings + " times");
    }

    @ParameterizedTest
    @ValueSource(strings = {"kill -9 $(daemon_pid)", "ramet daemon stop"})
    void theNextCommandFindsVmsWithTheirLogsAndPorts(String end) {
        assertEquals("page\nsame VM\npaused\nno gap\n6", HOST.text("""
                ramet run -d --name a -p 80 builtin/busybox sh -c 'echo page > /p; httpd -p 80 -h /; i=0
                  until [ -e /stop ]; do echo $((i += 1)); usleep 20000; done; exit 6' > /dev/null
                eventually logged a 1; paused=$(ramet fork a); ramet pause $paused > /dev/null
                before=$(ramet inspect a); at=$(ramet port a 80); old=$(daemon_pid)
                %s
                busybox wget -qO- http://$at/p
                [ "$before" = "$(ramet inspect a)" -a $old != $(daemon_pid) ] && echo same VM
                field $paused status; ramet unpause $paused > /dev/null; ramet exec $paused true
                ramet exec -d a touch /stop; status=$(ramet wait a)
                ramet logs a > log; seq $(wc -l < log) | cmp - log && echo no gap; echo $status
                """.formatted(end)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"exec -i a", "run -i --rm builtin/busybox"})
    void streamsLoseAndRepeatNothingAcrossCrashes(String command) {
        Checkout.assumeFullUnless(command.startsWith("exec"));
        assertEquals("5\nwhole", HOST.text(IDLE + """
                seq 4000000 > sent; : > out
                ramet %s sh -c 'tee /dev/stderr; exit 5' < sent > out 2> err & client=$!
                grown() { [ $(stat -c %%s out) -gt $1 ]; }
                eventually grown 1000000; kill -9 $(daemon_pid)
                eventually grown 8000000; kill -9 $(daemon_pid)
                eventually grown 15000000; ramet daemon stop
                wait $client || echo $?
                cmp sent out && cmp sent err && echo whole
                """.formatted(command)));
    }

    @Test
    void aKeeperRestartsACrashedDaemonButNotAStoppedOne() {
        HOST.text(
                IDLE
                        + "old=$(daemon_pid); kill -9 $old; eventually eval '[ \"$(daemon_pid)\" -gt $old -o \"$(daemon_pid)\" -lt $old ]'");
        HOST.run("ramet daemon stop; sleep 4; ramet daemon status").assertRefused("no daemon is running");
    }

    @Test
    void whatEndedMeanwhileIsReportedTruly() {
        assertEquals("last words\n3\nexited null", HOST.text(IDLE + """
                vmm=$(field a pid)
                ramet run -d --name b builtin/busybox sh -c 'sleep 2; echo last words; exit 3' > /dev/null
                ramet daemon stop; kill -9 $vmm; sleep 3
                status=$(ramet wait b); ramet logs b; echo $status; echo $(field a status) $(field a exit_code)
                """));
    }

    @Test
    void aWorkloadPrintsOnWithoutADaemonAndItsLogIsWhole() {
        assertEquals("6\nwhole", HOST.text(PRINTING + """
                printing; ramet daemon stop; prints
                fails 'no daemon is running' ramet daemon status
                ramet wait a; ramet logs a > out 2> err; seq 0 200000 | cmp - out; seq 100000 | cmp - err; echo whole
                """));
    }

    @Slow
    @Test
    void theLogIsBoundedWithoutADaemonEvenAfterACrash() {
        assertEquals("6\nbounded\nno gap", HOST.text(PRINTING + """
                printf '[vm]\\nlog_mib = 2' > "$RAMET_HOME/config.toml"; trap 'rm "$RAMET_HOME/config.toml"' EXIT
                printing 900000; id=$(field a id)
                # Whoever holds the lock keeps a new daemon from starting. It is a new file, or the keeper could be first to the old one.
                pid=$(daemon_pid); exec 8> held; flock 8; mv held "$RAMET_HOME/daemon.lock"
                kill -9 $pid; prints; fails 'no daemon is running' ramet daemon status; exec 8>&-
                ramet wait a; [ $(cat "$RAMET_HOME"/vms/$id/output.log* | wc -c) -lt 4400000 ]; echo bounded
                ramet logs --tail 200000 a > out 2> err; seq $(head -1 out) 900000 | cmp - out; echo no gap
                """));
    }

    @Test
    void aSharedFolderGetsADaemonWhenItIsUsed() {
        assertEquals("written", HOST.text("""
                mkdir -p folder
                quietly ramet run -d --name a -p 80 -v ./folder:/f builtin/busybox sh -c 'echo up; nc -l -p 80 -e echo hello; echo written > /f/late; sleep 1000'
                eventually logged a up; at=$(ramet port a 80); ramet daemon stop
                eventually eval 'socat -u TCP:$at - | grep hello'; eventually test -s folder/late; cat folder/late
                """));
    }

    @ParameterizedTest
    @ValueSource(strings = {"kill -9 $(daemon_pid)", "ramet daemon stop"})
    void whatDockersClientsCannotComeBackToIsEnded(String end) {
        HOST.assumeDocker();
        Checkout.assumeFullUnless(end.startsWith("kill"));
        assertEquals("input ended\n5", HOST.text("""
                printf '[vm]\\nreattach_timeout = 3000' > "$RAMET_HOME/config.toml"; trap 'rm "$RAMET_HOME/config.toml"' EXIT
                export DOCKER_HOST=unix://$(docker_socket); rm -f open; mkfifo open; exec 8<> open
                docker run -i --name b builtin/busybox sh -c 'cat; echo input ended; tail -f /dev/null' <&8 &> /dev/null &
                eventually is b status running
                docker exec -i b sh -c 'sleep 777; true' <&8 &> /dev/null &
                ramet exec b sh -c 'sleep 778; exit 5' 2> /dev/null & resumed=$!
                eventually runs b 'sleep 777'; eventually runs b 'sleep 778'
                %s
                eventually ended b 'sleep 777'; eventually logged b 'input ended'; ramet logs b
                ramet exec b killall sleep; wait $resumed || echo $?
                """.formatted(end)));
    }

    @Test
    void commandsWhoseClientsDiedMeanwhileAreEnded() {
        HOST.text("printf '[vm]\\nreattach_timeout = 1' > \"$RAMET_HOME/config.toml\"\n" + IDLE + """
                ramet exec a sleep 777 & one=$!
                ramet run --rm --name b builtin/busybox sleep 1000 & two=$!
                eventually is b status running; eventually runs a 'sleep 777'
                kill -STOP $one $two; kill -9 $(daemon_pid) $one $two
                eventually ended a 'sleep 777'
                eventually eval '! ramet inspect b'
                """);
    }

    @Test
    void aCrashInMidSnapshotLeavesTheSourceRunningAndNoDraft() {
        assertEquals("alive", HOST.text(IDLE + """
                ramet exec a sh -c 'cat $(yes /bin/busybox | head -60) > /dev/shm/fill'
                daemon=$(daemon_pid)
                ramet snapshot create a --tag s 2> /dev/null &
                timeout 60 sh -c 'until [ -e "$RAMET_HOME"/snapshots/.draft-*/memory ]; do :; done'; kill -9 $daemon; wait
                ramet exec a echo alive
                ls -A "$RAMET_HOME/snapshots" | grep -v ^cache- || true
                """));
    }

    @Test
    void aClientThatDiesDuringTheBootLeavesNothing() {
        HOST.text("""
                ramet run --name a --no-cache builtin/busybox sleep 1000 & eventually is a status starting; kill -9 $!
                eventually eval '[ -z "$(ramet ls -aq)" ]'
                """);
    }

    @Test
    void manyFirstClientsShareOneDaemonThatInheritsNothing() {
        assertEquals("1\n0\n700", HOST.text("""
                ramet daemon stop
                for i in $(seq 6); do (SECRET=x ramet ls 9< /etc/passwd > /dev/null; daemon_pid) & done | sort -u | wc -l
                pid=$(daemon_pid); (cat /proc/$pid/environ; ls -l /proc/$pid/fd) | grep -ac -e SECRET -e /etc/passwd || true
                stat -c %a "$RAMET_HOME"
                """));
    }

    /** A JVM that gets the signal while it initialises exits with 1, as this stand-in for it always does. */
    @Test
    void aClientWhoseDaemonIsReplacedAsItStartsGoesOnWithTheService() {
        HOST.text("""
                ramet daemon stop; mkdir -p slow/bin; rm -f begun
                printf '#!/bin/sh\\ntrap "exit 1" TERM; touch %s/begun; while :; do sleep 0.1; done' "$PWD" > slow/bin/java; chmod +x slow/bin/java
                RAMET_JAVA_HOME=$PWD/slow ramet ls & client=$!; eventually test -e begun
                ramet daemon run --replace & service=$!
                wait $client; [ $(daemon_pid) = $service ]; ramet daemon stop; wait $service
                """);
    }

    @Test
    void aServiceReplacesAClientsDaemonAndSaysWhenItIsReady() {
        assertEquals("READY=1\n7", HOST.text("""
                ramet run -d --name a builtin/busybox sh -c 'until [ -e /end ]; do sleep 0.1; done; exit 7' > /dev/null; ramet wait a > waited & waiting=$!
                rm -f notify.sock; socat -u UNIX-RECV:notify.sock CREATE:notice & trap "kill $!" EXIT; eventually test -S notify.sock
                old=$(daemon_pid); ramet daemon stop; eventually eval '[ $(< "$RAMET_HOME/daemon.lock") != $old ]'
                NOTIFY_SOCKET=$PWD/notify.sock ramet daemon run --replace & service=$!; eventually test -s notice
                [ $(daemon_pid) = $service ]; echo $(< notice); ramet exec -d a touch /end; wait $waiting; cat waited; ramet daemon stop; wait $service
                """));
    }
}
