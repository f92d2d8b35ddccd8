package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code ramet mcp}: with the official client, and by hand where a client misbehaves or dies. */
class McpTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    /** Opens a session whose input is the descriptor 3, whose replies go to {@code replies}, and whose process is {@code $mcp}. */
    private static final String SESSION = """
            rm -f requests; mkfifo requests; ramet mcp --allow-emulation < requests > replies 2> errors & mcp=$!; exec 3> requests
            say() { echo "{\\"jsonrpc\\": \\"2.0\\", $1}" >&3; }
            tool() { say "\\"id\\": $1, \\"method\\": \\"tools/call\\", \\"params\\": {\\"name\\": \\"$2\\", \\"arguments\\": {${3:-}}}"; }
            answered() { eventually grep "\\"id\\":$1,.*$2" replies; }
            say '"id": 0, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}'
            say '"method": "notifications/initialized"'
            """;

    private static final String NOTHING_LEFT = """
            is_empty() { ramet ps -aq > left && ramet snapshot ls | sed '1d; /^cache-/d' >> left && [ ! -s left ]; }
            eventually is_empty
            """;

    @Test
    void aModelRunsCheckpointsForksAndGoesBack() {
        withClient("checkpointsForksAndGoesBack", "");
        HOST.text(NOTHING_LEFT);
    }

    @Slow
    @Test
    void itDoesTheSameOnAMachine() {
        HOST.use("qemu");
        withClient("checkpointsForksAndGoesBack", "");
        HOST.text(NOTHING_LEFT);
    }

    @Slow
    @Test
    void outputTimeAndNumbersAreBounded() {
        withClient("boundsOutputTimeAndNumbers", "");
        HOST.text(NOTHING_LEFT);
    }

    @Slow
    @Test
    void aModelReachesOnlyWhatTheUserGranted() {
        withClient("reachesOnlyWhatTheUserGranted", """
                socat TCP-LISTEN:8000,fork,reuseaddr SYSTEM:'echo hello' &> /dev/null & trap "kill $!" EXIT
                mkdir -p given; echo shared > given/file
                ramet run -d --name mine builtin/busybox sleep 1000; ramet exec mine sh -c "echo \\"the user's\\" > /note"
                ramet exec mine sh -c 'sleep 1 | nc %s 8000' | grep hello
                for tag in warm private; do ramet snapshot create mine --tag $tag; done
                fails 'is a snapshot' ramet mcp --template warm -v ./given:/given
                """.formatted(TestHost.OUTSIDE));
        HOST.text("is mine status running; ramet snapshot verify private; ramet snapshot verify warm");
    }

    @Slow
    @Test
    void anEmulatedEngineIsRefusedUnlessAllowed() {
        String accelerator = HOST.text("""
                ramet create --name a --hypervisor qemu builtin/busybox true > /dev/null; field a accelerator; quietly ramet rm a
                """);
        assumeTrue(accelerator.equals("emulated"), "QEMU does not emulate on this host");
        withClient("refusesAnEmulatedEngine", "");
        HOST.text(
                "ramet run -d --name a --hypervisor qemu builtin/busybox sleep 999; ramet snapshot create a --tag emulated; ramet rm -f -t 0 a");
        String since = Instant.now().toString();
        withClient("refusesAnEmulatedTemplate", "");
        assertEquals(
                "",
                HOST.text("ramet events --stream=false --filter event=create --filter event=start --since " + since));
        HOST.text("ramet snapshot rm emulated");
        HOST.text(NOTHING_LEFT);
    }

    @Slow
    @Test
    void aSessionOutlastsBadMessagesAndCancelsACall() {
        HOST.text(SESSION + """
                echo '{"half": ' >&3; answered null 'one JSON-RPC message'
                { head -c 5000000 /dev/zero | tr '\\0' x; echo; } >&3; answered null 'at most 4 MiB'
                tool 1 no_such_tool; answered 1 error
                tool 2 run_command '"command": "sleep 555", "timeout_seconds": 600'
                tool 3 run_command '"command": "echo beside it"'; answered 3 'beside it'
                vm=$(ramet ps -q); eventually runs $vm 'sleep 555'
                say '"method": "notifications/cancelled", "params": {"requestId": 2}'; eventually ended $vm 'sleep 555'
                ramet stop -t 0 $vm; tool 4 list_files; answered 4 'has stopped'
                ramet rm $vm; tool 5 remove_sandbox '"sandbox": "default"'; answered 5 Removed
                tool 6 run_command '"command": "echo afresh"'; answered 6 afresh
                not grep '"id":2,' replies
                """ + NOTHING_LEFT.replace("eventually", "exec 3>&-; wait $mcp;"));
    }

    @Slow
    @ParameterizedTest
    @ValueSource(strings = {"exec 3>&-", "kill -9 $mcp", "kill -9 $(daemon_pid)", "kill -9 $(daemon_pid) $mcp"})
    void allThatASessionMadeGoesWithIt(String end) {
        HOST.text(SESSION + """
                tool 1 create_checkpoint; answered 1 Created; tool 2 fork_sandbox; answered 2 Forked
                tool 3 restore_checkpoint '"checkpoint": "checkpoint-1", "sandbox": "third"'; answered 3 'is now'
                tool 4 run_command '"command": "sleep 555", "timeout_seconds": 600'
                [ $(ramet ps -q | wc -l) = 3 ]
                %s; wait $mcp || true
                """.formatted(end) + NOTHING_LEFT);
    }

    private static void withClient(String test, String preparation) {
        HOST.runClient("WithMcp#" + test, preparation);
    }
}
