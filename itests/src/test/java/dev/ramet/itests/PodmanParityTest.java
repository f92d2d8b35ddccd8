package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Result;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.Terminal;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs each script with {@code $T} as real Podman and as Ramet, on one image, and compares streams and status. */
@Slow
class PodmanParityTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().onQuickestEngine();

    /** {@code $RUN} starts a container, and {@code $C} is one that is running. */
    private static final String PRELUDE = "set +e; RUN=\"$T run --network none\"; I=localhost/toolbox; C=shared\n";

    @BeforeAll
    static void makeImage() throws IOException {
        assumeTrue(Checkout.isRoot(), "Podman cannot run containers inside the tests' user namespace");
        TestImages.configurePodman(HOST);
        TestImages.toolbox(HOST);
        HOST.text("""
                podman tag "$(podman pull -q oci:toolbox:configured)" localhost/configured
                podman tag "$(podman pull -q oci:toolbox:latest)" localhost/toolbox
                [ "$(podman run --rm --network none localhost/toolbox echo works)" = works ]
                ramet image pull localhost/toolbox; ramet image pull localhost/configured
                for byte in $(seq 0 255); do printf "\\\\$(printf %o "$byte")"; done > bytes
                head -c 64M /dev/urandom > big
                printf '%s\\n' '# comment' '' 'A=1' '  B=two words ' 'C="quoted"' 'D=x=y' 'E=' 'PASSED' 'UNSET' > vars
                """);
    }

    @AfterEach
    void removeContainers() {
        HOST.text("podman rm --force --time 0 --all");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "$RUN --rm $I sh -c 'echo out; echo err >&2; exit 7'",
                "$RUN --rm -i $I sh -c 'tee /dev/stderr' < bytes",
                "$RUN --rm -i $I cat < big | (sleep 3; sha256sum)",
                "echo unread | $RUN --rm $I cat",
                "$RUN --rm $I seq 100000 | tail -n 2",
                "$RUN --rm $I sh -c 'sleep 100 & printf last'",
                "$RUN --rm $I sh -c 'kill -9 $$; kill $$; echo $$ is shielded'",
                "$RUN --rm $I printf '[%s]' '' 'a b' '$x' @bytes -- --rm $'line\\nbreak' é",
                "$RUN --rm $I sh -c 'id -u; id -G; echo $HOME; pwd; umask; grep ^Cap[PEB] /proc/self/status; ls /proc/self/fd'",
                "$RUN --rm -u ada -w /tmp -h box $I sh -c 'id; echo $HOME $HOSTNAME; pwd; hostname; echo ok > /dev/stdout'",
                "PASSED=mine $RUN --rm --env-file vars -e A=2 $I env | grep -E '^(.|PASSED|UNSET|FROM_IMAGE|PATH)=' | sort",
                "$RUN --rm localhost/configured; $RUN --rm localhost/configured other",
                "$RUN --rm --entrypoint pwd localhost/configured",
                "$RUN --rm --entrypoint '[\"sh\",\"-c\"]' localhost/configured id",
                "$RUN --rm -t $I sh -c 'test -t 0 -a -t 1 && echo $TERM; echo err >&2'",
                "$RUN --rm $I sh -c 'ls /opaque; ls -d /gone; stat -c \"%n %a %u:%g %s\" /tmp/. /odd/* /opaque/new | tail -n +2; cat /odd/c*'",
                "$RUN --rm $I sh -c 'trap \"echo got; exit 3\" TERM; echo ready; while :; do sleep 0.1; done' > out &"
                        + " eventually grep -q ready out; kill $!; wait $!; echo $?; cat out; rm out",
                "$RUN -d --name a $I sh -c 'echo out; echo err >&2; sleep 1; exit 9' > /dev/null; $T wait a; $T logs a; $T rm a",
                "$RUN -d --name a $I sleep 100 > /dev/null; $T --log-level error stop -t 1 a; $T wait a; $T stop a",
                "$RUN -d --name a $I sleep 100 > /dev/null; $T pause a > /dev/null; $T unpause a > /dev/null; $T kill a; $T wait a",
                "$RUN -d --name a --entrypoint sh localhost/configured -c 'trap \"exit 5\" USR1; echo up; while :; do sleep 0.1; done'"
                        + " > /dev/null; eventually logged a up; $T stop a; $T wait a",
                "$RUN --name a $I sh -c 'echo run >> /count; cat /count'; $T start a; $T wait a; $T logs a",
            })
    void runBehavesAlike(String script) {
        assertEquals(with("podman", script), with("ramet", script));
    }

    @Test
    void execBehavesAlike() {
        startShared();
        assertAll(Stream.of(
                        "$T exec $C sh -c 'echo out; echo err >&2; exit 255'",
                        "$T exec -i $C sh -c 'tee /dev/stderr' < bytes",
                        "$T exec -i $C sh -c 'sleep 2; sha256sum' < big",
                        "$T exec $C head -c 64m /dev/zero | (sleep 2; wc -c)",
                        "printf 'no newline' | $T exec -i $C sh -c 'cat; echo; echo ended'",
                        "echo unread | $T exec $C cat",
                        "$T exec $C seq 1000000 2> /dev/null | head -1; true",
                        "$T exec $C sh -c 'kill -TERM $$'",
                        "$T exec $C sh -c 'kill -KILL $$'",
                        "$T exec $C sh -c 'sleep 100 > /dev/null 2>&1 & echo left running'",
                        "$T exec -d $C sh -c 'echo detached > /tmp/d' > /dev/null; eventually $T exec $C test -s /tmp/d; $T exec $C cat /tmp/d",
                        "$T exec $C sh -c 'echo $FROM_RUN $FROM_IMAGE; pwd; tr \"\\0\" \" \" < /proc/1/cmdline'",
                        "$T exec -e FROM_RUN=changed --env-file vars -w /etc $C sh -c 'echo $FROM_RUN $D; pwd'",
                        "for u in ada 1000 ada:other 1000:60 :staff root 4242:4343; do $T exec -u $u $C sh -c 'id -u; id -g; id -G'; done",
                        "$T exec -u ada $C sh -c 'echo $HOME; grep ^CapEff /proc/self/status; touch /etc/x'",
                        "$T exec $C mount -t tmpfs none /tmp",
                        "$T exec -t $C sh -c 'printf \"a\\nb\"; exit 4'")
                .map(script -> () -> assertEquals(with("podman", script), with("ramet", script), script)));
    }

    /** The words of an error are each tool's own, so only its presence and the status are compared. */
    @Test
    void failuresHaveTheSameStatus() {
        startShared();
        assertAll(Stream.of(
                        "$RUN --rm $I missing",
                        "$RUN --rm $I /bin/plain",
                        "$RUN --rm $I /etc",
                        "$RUN --rm -u nobody-here $I true",
                        "$RUN --rm --no-such-flag $I true",
                        "$RUN --rm --env-file missing $I true",
                        "$RUN --name $C $I true",
                        "$T exec $C missing",
                        "$T exec $C /bin/plain",
                        "$T exec $C /etc",
                        "$T exec -w /missing $C true",
                        "$T exec missing true",
                        "$T kill -s NOPE $C",
                        "$T unpause $C",
                        "$T logs missing")
                .map(script -> () -> {
                    Result podman = with("podman", script);
                    Result ramet = with("ramet", script);
                    assertNotEquals(0, podman.status(), script);
                    assertEquals(podman.status(), ramet.status(), () -> script + "\n" + podman + "\n" + ramet);
                    assertEquals("", ramet.stdout(), script);
                    assertTrue(ramet.stderr().startsWith("ramet: "), script);
                }));
    }

    @ParameterizedTest
    @ValueSource(strings = {"$RUN --rm -it $I", "$T exec -it $C"})
    void terminalsBehaveAlike(String command) {
        // gVisor does not echo the interrupt key.
        HOST.use("qemu");
        startShared();
        assertEquals(inTerminal("podman", command), inTerminal("ramet", command));
    }

    /** The one deliberate difference: Podman leaves these running. */
    @Test
    void aDeadClientEndsItsCommand() {
        assertEquals("y\n141\ny\n141", HOST.text("""
                set +e
                ramet run --rm builtin/busybox yes | head -1; echo $?
                eventually eval '[ -z "$(ramet ls -aq)" ]' || exit
                ramet run -d --name a builtin/busybox sleep 100 > /dev/null
                ramet exec a yes | head -1; echo $?
                ramet exec a sh -c 'sleep 777 & sleep 778' & eventually runs a 'sleep 778'; kill -9 $!
                eventually ended a 'sleep 77.' && eventually ended a yes || exit
                # A client that dies before the start has returned takes its VM with it.
                ramet run --name b builtin/busybox sh -c 'echo up; sleep 100' > said & eventually test -s said; kill -9 $!
                eventually is b exit_code 137
                """));
    }

    private static String inTerminal(String tool, String command) {
        try (Terminal terminal = new Terminal(HOST)) {
            terminal.type("T=" + tool + "; " + PRELUDE.strip() + "; before=$(stty -g); clear; " + command
                    + " env PS1='in> ' sh; echo status $?");
            terminal.await("^in>")
                    .type("until [ \"$(stty size)\" = '50 100' ]; do sleep 0.1; done 2> /dev/null; clear; echo sized")
                    .await("^sized");
            terminal.resize(30, 90)
                    .type("until [ \"$(stty size)\" = '30 90' ]; do sleep 0.1; done; clear; stty size")
                    .await("^30 90");
            terminal.type("sh -c 'echo asleep; exec sleep 100'")
                    .await("^asleep")
                    .keys("C-c")
                    .await("\\^C\\nin>");
            terminal.type("echo $?; exit 6").await("^status 6");
            return terminal.type("[ \"$before\" = \"$(stty -g)\" ] && echo restored")
                    .await("^restored\\nhost>")
                    .screen();
        }
    }

    private static void startShared() {
        Stream.of("podman", "ramet")
                .forEach(tool -> with(tool, "$RUN -d --name $C -e FROM_RUN=yes -w /tmp $I sleep 1000")
                        .text());
    }

    private static Result with(String tool, String script) {
        return HOST.run("T=" + tool + "; logged() { $T logs $1 | grep $2; }; " + PRELUDE + script);
    }
}
