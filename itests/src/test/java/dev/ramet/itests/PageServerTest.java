package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The memory modes of the page server, with real guests. */
class PageServerTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    /** Each of the four files is untouched in a new clone, until it is checked. */
    private static final String SNAPSHOT = """
            ramet run -d --name source -m 256m --balloon 0 builtin/busybox sleep 1000 > /dev/null
            ramet exec source sh -c 'cd /dev/shm; for n in 1 2 3 4; do (echo $n; cat /bin/busybox /bin/busybox) > $n; md5sum $n > $n.sum; done'
            ramet snapshot create source --tag s > /dev/null; ramet rm -f source > /dev/null
            check() { ramet exec $1 sh -c "cd /dev/shm; md5sum -c $2.sum"; }
            server() { ramet snapshot servers --json | sed -n "s/.*\\"$1\\": \\"\\?\\([^\\",]*\\).*/\\1/p"; }
            felix() { ramet shell "felix:$1 $(ramet shell 'lb -s' | awk -F'|' '/dev.ramet.page.server/ { print $1 + 0 }')"; }
            """;

    @BeforeAll
    static void needsUserfaultfd() {
        HOST.assumeUserfaultfd();
    }

    @ParameterizedTest
    @ValueSource(strings = {"lazy", "shared"})
    void clonesWaitForTheServerAndGoOn(String mode) {
        Checkout.assumeFullUnless(mode.equals("lazy"));
        assertEquals("1: OK\n2: OK\nwaiting\n3: OK\n4: OK\ns is intact", HOST.text(SNAPSHOT + """
                ramet clone s --name c --memory-mode %s > /dev/null; check c 1
                kill -9 $(daemon_pid); check c 2
                felix stop; ramet exec -d c true > /dev/null 2>&1 & check c 3 > checked & sleep 1; [ -s checked ] || echo waiting
                felix start; wait $!; cat checked
                ramet exec -d c sh -c 'sleep 2; cd /dev/shm; md5sum -c 4.sum > /late'; ramet daemon stop
                eventually ramet daemon status; eventually ramet exec c grep OK /late; ramet exec c cat /late; ramet snapshot verify s
                """.formatted(mode)));
    }

    @Test
    void aCloneThatNoServerComesForIsEndedAndSaysWhy() {
        assertEquals("its memory could not be served (page server: none came within 1 s)", HOST.text(SNAPSHOT + """
                printf '[vm]\\npage_server_timeout = 1' > "$RAMET_HOME/config.toml"; ramet clone s --name c --memory-mode lazy > /dev/null
                felix stop; check c 1 2> /dev/null || true; eventually is c status exited; felix start; field c error
                """));
    }

    @Test
    void anEagerCloneNeedsNoServer() {
        assertEquals(
                "1: OK",
                HOST.text(
                        SNAPSHOT
                                + "ramet clone s --name c --memory-mode eager > /dev/null; felix stop; check c 1; felix start"));
    }

    @Test
    void sharedClonesHaveOneCopyOfWhatTheyOnlyRead() {
        List<Long> kibibytes =
                HOST.text(SNAPSHOT + """
                ramet clone s -n 2 --name c --memory-mode shared > /dev/null
                for vm in c-1 c-2; do for n in 1 2 3 4; do check $vm $n > /dev/null; done; done
                grep -A22 ramet-snapshot /proc/$(field c-1 pid)/smaps | awk '/^Shared_(Clean|Dirty)/ { shared += $2 } /^Anonymous/ { print shared; print $2 }'
                """).lines().map(Long::parseLong).toList();
        assertTrue(kibibytes.getFirst() > 15_000 && kibibytes.getLast() < 8_000, kibibytes::toString);
    }

    @Slow
    @Test
    void aServeCommandKeepsItsServerAndItsOptions() {
        assertEquals("1: OK\nstatus 3\n0\nshared\nmany faults\nno working set\nkept\ngone", HOST.text(SNAPSHOT + """
                ramet snapshot serve s --uffd-mode minor --uffd-prefetch off 2> /dev/null & serve=$!
                ramet snapshot run --pid $serve --exec 'cd /dev/shm; md5sum -c 1.sum; exit 3' || echo status $?
                ramet ls -aq | wc -l; server mode; [ $(server faults) -gt 900 ] && echo many faults; [ $(server working_set_bytes) = 0 ] && echo no working set
                not ramet snapshot serve s 2> refusal; grep -q "already served, by process $serve" refusal
                felix update; eventually eval '[ "$(server pid)" = $serve ]'
                kill -9 $(daemon_pid); eventually eval '[ "$(server pid)" = $serve ]' && echo kept
                kill $serve; eventually eval '[ -z "$(server pid)" ]' && echo gone
                """));
        HOST.run("ramet snapshot serve s --uffd-fault-around 5000").assertRefused("a power of two");
        assertEquals("before\nafter\nstatus 4", HOST.text("""
                ramet snapshot run --snapshot s --name c --exec 'echo before; until [ -e /go ]; do sleep 0.2; done; echo after; exit 4' > said & client=$!
                eventually grep before said; kill -9 $(daemon_pid); eventually ramet exec c touch /go
                wait $client || echo status $? >> said; cat said; eventually eval '! ramet inspect c'
                """));
        HOST.run("ramet snapshot run --pid 1").assertRefused("no page server has the pid 1");
        HOST.text(
                "ramet snapshot run --snapshot s --name c & eventually is c status running; kill -9 $!; eventually eval '! ramet inspect c'");
    }

    @Test
    void missingHugePagesAreCounted() {
        HOST.run("ramet run --hugepages -m 1000g builtin/busybox true")
                .assertRefused("huge pages of 2 MiB are missing: 512000 are needed");
        HOST.run("ramet run --hugepages --balloon 0 builtin/busybox true").assertRefused("cannot be given back");
    }
}
