package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A reader of the log gets all that it asks for, or an error. */
class LogTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().onQuickestEngine();

    private static final String DOCKER = "export DOCKER_HOST=unix://$(docker_socket)\n";

    /** Prints a line, and at {@code /go} about 9 MiB more, of which the log keeps 2 to 4. */
    private static final String FLOOD = """
            printf '[vm]\\nlog_mib = 2' > "$RAMET_HOME/config.toml"; trap 'rm "$RAMET_HOME/config.toml"' EXIT
            quietly ramet run -d --name a builtin/busybox sh -c 'line() { printf %0100d $1; }; line 0; echo
                until [ -e /go ]; do sleep 0.1; done; seq -w 90000 | sed s/^/$(line 0 | cut -c 6-)/'
            stalled() { read -r first; : > reading; eventually is a status exited; echo $first; cat; }
            is_start() { cmp -n $(stat -c %s $1) $1 <(seq -f %0100g 0 90000); }
            rm -f reading
            """;

    @Test
    void aFollowerThatStallsIsToldOfTheGapAndSoIsALateReader() {
        assertEquals("125 1\n125 1\n90000", HOST.text(FLOOD + """
                { ramet logs -f a 2> said || echo $? > status; } | stalled > seen & reader=$!
                eventually test -e reading; ramet exec -d a touch /go; wait $reader
                is_start seen; echo $(< status) $(grep -c 'bytes of the output are missing' said)
                ramet logs a > kept 2> said || echo $? $(grep -c 'are missing' said)
                [ $(stat -c %s kept) -gt 2000000 ]; ramet logs --tail 1 a | sed 's/^0*//'
                """));
    }

    @Slow
    @Test
    void dockersClientFailsAtAGapToo() {
        HOST.assumeDocker();
        assertEquals("1 1\n1 1\n90000", HOST.text(DOCKER + FLOOD + """
                { docker logs -f a 2> said || echo $? > status; } | stalled > seen & reader=$!
                eventually test -e reading; ramet exec -d a touch /go; wait $reader
                is_start seen; echo $(< status) $(grep -c 'bytes of the output are missing' said)
                docker logs a > kept 2> said || echo $? $(grep -c 'are missing' said)
                docker logs --tail 1 a | sed 's/^0*//'
                """));
    }

    @Test
    void linesAreChosenByTheirTimes() {
        HOST.assumeDocker();
        assertEquals("one two\nthree\none two\nthree\nstamped\nstamped", HOST.text(DOCKER + """
                began=$(date -u +%FT%T.%NZ)
                quietly ramet run -d --name a builtin/busybox sh -c 'printf "one\\nt"; until [ -e /go ]; do sleep 0.1; done; printf "wo\\nthree\\n"'
                eventually logged a '^t'; between=$(date -u +%FT%T.%NZ); ramet exec -d a touch /go; quietly ramet wait a
                for client in ramet docker; do echo $($client logs --until $between a); $client logs --since $between a; done
                for client in ramet docker; do
                    $client logs --timestamps a > stamped; [ "$(cut -d ' ' -f 2- stamped)" = "$(ramet logs a)" ]
                    { echo $began; sed 2q stamped; echo $between; sed 1,2d stamped; date -u +%FT%T.%NZ; } | cut -d ' ' -f 1 | sort -c; echo stamped
                done
                """));
    }
}
