package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** VMs that are made ahead. A pool's count of hits tells whether a VM came from it. */
class PoolTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    private static final String FUNCTIONS = """
            pools() { ramet pool ls -a | awk -v kind=$1 -v column=$2 '$2 == kind { print $column }'; }
            ready() { [ "$(pools $1 3 | xargs)" = "$2" ]; }
            folders() { ls "$RAMET_HOME/vms" | wc -l; }
            vmms() { for pid in $(pgrep qemu-system); do [[ $(readlink /proc/$pid/cwd) != "$RAMET_HOME"/* ]] || echo $pid; done; }
            configure() { printf "$1" > "$RAMET_HOME/config.toml"; }
            """;
    private static final String SNAPSHOT = FUNCTIONS + """
            ramet prepare --tag s -m 256m -p 80 --health-cmd 'echo checked >> /checks; netstat -ltn | grep -q :80' \\
              builtin/busybox httpd -f -h / > /dev/null
            """;

    @Test
    void aPooledCloneIsWarmedUniqueAndOnTime() {
        List<String> lines = HOST.text(SNAPSHOT + """
                ramet pool set s 3 --warm-cmd 'echo warmed >> /page'; ramet ls -a --json; sleep 4
                for name in a b c; do
                  before=$(date +%s); ramet clone s --name $name > /dev/null
                  ramet exec $name sh -c "echo $name >> /page; [ \\$(date +%s) -ge $((before - 1)) ] && echo on time"
                  ramet exec $name sh -c 'hostname; cat /etc/machine-id /proc/sys/kernel/random/boot_id; head -c 16 /dev/urandom | md5sum'
                done
                for name in a b c; do busybox wget -qO- http://$(ramet port $name 80)/page | xargs; done
                echo $(pools user 4) hits, $(field a health), $(field a snapshot); eventually ready user 3/3
                """).lines().toList();
        assertEquals("[]", lines.getFirst());
        List<String> identities = lines.subList(1, 16);
        assertEquals(3, Collections.frequency(identities, "on time"), lines::toString);
        assertEquals(3 * 4 + 1, Set.copyOf(identities).size(), lines::toString);
        assertEquals(
                List.of("warmed a", "warmed b", "warmed c", "3 hits, healthy, s"), lines.subList(16, lines.size()));
    }

    @Test
    void noneIsHandedOutTwiceAndAnEmptyPoolRefusesNobody() {
        assertEquals("6 machines\n6 ports\n6 asked", HOST.text(SNAPSHOT + """
                ramet pool set s 3
                for n in 1 2 3 4 5 6; do ramet clone s --name c$n > /dev/null & done; wait
                echo $(for n in 1 2 3 4 5 6; do ramet exec c$n cat /etc/machine-id; done | sort -u | wc -l) machines
                echo $(for n in 1 2 3 4 5 6; do ramet port c$n 80; done | sort -u | wc -l) ports
                [ $(pools user 4) -ge 3 ]; echo $(($(pools user 4) + $(pools user 5))) asked
                """));
    }

    @Test
    void whatAPoolCannotGiveTakesTheSlowerPathAndTheHealthCheckWarms() {
        assertEquals("127.0.0.1:18080\n0 hits\n1 more check\n1 hits", HOST.text(SNAPSHOT + """
                ramet pool set s 1
                ramet clone s --name fixed -p 18080:80 > /dev/null; ramet port fixed 80
                fails fixed ramet clone s --name fixed; echo $(pools user 4) hits
                ramet clone s --name pooled --memory-mode file > /dev/null
                echo $(($(ramet exec pooled cat /checks | wc -l) - $(ramet exec fixed cat /checks | wc -l))) more check
                echo $(pools user 4) hits
                """));
    }

    @Test
    void pooledVmsStandStillAtNormalPriorityAndKeepWhatTheyPrinted() {
        assertEquals("still\nTS\nwhile warming", HOST.text(FUNCTIONS + """
                ramet prepare --tag busy builtin/busybox sh -c 'until [ -e /warm ]; do :; done; echo while warming; rm /warm; while :; do :; done' > /dev/null
                ramet pool set busy 1 --warm-cmd 'touch /warm; while [ -e /warm ]; do :; done'
                ramet rm -f -t 0 $(ramet clone busy) > /dev/null; eventually ready user 1/1; sleep 1
                ticks() { awk '{ print $14 + $15 }' /proc/$(vmms)/stat; }
                before=$(ticks); sleep 2; [ $(($(ticks) - before)) -le 2 ] && echo still
                ps -L -o cls= -p $(vmms) | sort -u | xargs
                clone=$(ramet clone busy); eventually logged $clone warming; ramet logs $clone
                """));
    }

    @Test
    void aRefillRunsAtLowPriority() {
        assertEquals("low", HOST.text(SNAPSHOT + """
                ramet pool set s 1 --warm-cmd 'sleep 2'; ramet rm -f -t 0 $(ramet clone s) > /dev/null
                low() { ps -L -o cls= -p $(vmms) | grep -E 'IDL|B'; }; eventually low; echo low
                """));
    }

    @Slow
    @Test
    void aPoolOutlastsADeadMemberACrashAndARestartButNotItsSnapshot() {
        assertEquals("2 folders\nnone while stopped\nalive\n[]\n1 folder", HOST.text(SNAPSHOT + """
                ramet pool set s 2
                kill -9 $(vmms | head -1); sleep 0.5; eventually ready user 2/2
                old=$(vmms); kill -9 $(daemon_pid); for pid in $old; do eventually test ! -e /proc/$pid/cwd; done
                eventually ready user 2/2; echo $(folders) folders
                ramet daemon stop; [ -z "$(vmms)" ]; [ $(folders) = 0 ]; echo none while stopped
                eventually ready user 2/2; ramet clone s --name c > /dev/null
                kill -9 $(daemon_pid); ramet exec c echo alive
                ramet snapshot prune --all -f | grep -x s || ramet snapshot rm -f s > /dev/null
                ramet pool ls -a --json; echo $(folders) folder
                """));
    }

    @Test
    void aPoolThatCannotBeMadeIsRefusedAndTheOldOneStays() {
        HOST.text(SNAPSHOT + "ramet pool set s 1");
        HOST.run("ramet pool set s 2 --warm-cmd 'echo no such table; exit 3'")
                .assertRefused("the warm command failed with status 3: no such table");
        HOST.run("ramet pool set s 1001").assertRefused("from 0 to 1000");
        HOST.run("ramet pool set s 1 --memory-mode magic").assertRefused("magic");
        HOST.run("ramet pool set absent 1").assertRefused("there is no snapshot absent");
        HOST.run("ramet snapshot create $(ramet clone s) --tag disk --disk-only; ramet pool set disk 1")
                .assertRefused("holds only a disk");
        assertEquals("[]\n0", HOST.text(FUNCTIONS + """
                eventually ready user 1/1; ramet rm -f -t 0 --all > /dev/null
                ramet pool set s 0; ramet pool ls --json; folders
                """));
    }

    @Test
    void aSnapshotsNextCloneFindsAVmmWaiting() {
        assertEquals("1\n[]", HOST.text(SNAPSHOT + """
                eventually ready vmm 1/1; clone=$(ramet clone s); busybox wget -qO- http://$(ramet port $clone 80)/checks > /dev/null
                pools vmm 4; ramet pool ls --json
                """));
    }

    /** The busy processes keep a refill, which has a low priority, in its first steps. */
    @Slow
    @Test
    void aRefillThatIsCutShortHasEndedWhenPruneReturns() {
        assertEquals("", HOST.text(SNAPSHOT + """
                for _ in $(seq $(nproc)); do yes > /dev/null & done; trap 'kill $(jobs -p)' EXIT
                for round in $(seq 20); do
                    quietly ramet rm -f -t 0 $(ramet clone s)
                    timeout 90 bash -c 'until compgen -G "$RAMET_HOME/vms/*/keeper.sock"; do :; done' > /dev/null
                    sleep 0.0$((round % 10)); quietly ramet pool prune
                    find /proc/[0-9]*/cwd -maxdepth 0 -lname "$RAMET_HOME/vms/*" 2> /dev/null || true
                done
                """));
    }

    @Slow
    @Test
    void aRepeatedImageGetsAPoolThatHoldsNothingOfAnyRunAndGoesWhenIdle() {
        assertEquals("[]\nown 0 1\n000001ffffffffff\n2 hits\n0", HOST.text(FUNCTIONS + """
                configure '[pool]\\nidle_timeout = '$((40 * RAMET_TIMEOUT_SCALE))
                run() { ramet run --rm -e TOKEN=hush builtin/busybox touch /ran; }
                run; ramet pool ls --json; run; eventually ready automatic 2/2
                ramet run --rm -h own builtin/busybox sh -c 'echo $(hostname) $(ls /ran 2> /dev/null | wc -l; env | grep hush) $$'
                ramet run --rm --privileged builtin/busybox awk '/CapEff/ { print $2 }' /proc/self/status
                echo $(pools automatic 4) hits
                eventually ready automatic ''; empty() { [ $(folders) = 0 ]; }; eventually empty; vmms | wc -l
                """));
    }

    @Test
    void theBudgetBoundsAutomaticPoolsAndANewSettingEndsThem() {
        assertEquals("[]\n[]", HOST.text(FUNCTIONS + """
                twice() { for _ in 1 2; do ramet run --rm "$@" builtin/busybox true; done; }
                configure '[pool]\\nmemory_mib = 600'
                twice; eventually ready automatic 1/1
                twice -m 256m; eventually ready automatic 2/2
                configure '[pool]\\nmemory_mib = 0'; ramet pool ls --json; twice; ramet pool ls -a --json
                """));
    }

    @Test
    void noVmStartsUnderTheMemoryReserve() {
        HOST.text(SNAPSHOT + "ramet pool set s 1; ramet clone s --name c; configure '[vm]\\nreserve_mib = 2000000000'");
        for (String start : List.of("clone s", "run builtin/busybox true", "pool set s 2", "fork c")) {
            HOST.run("ramet " + start).assertRefused("under the reserve of 2000000000 MiB\nFix: ");
        }
        assertEquals("c", HOST.text("ramet exec c true; ramet ls -a | awk 'NR > 1 { print $2 }'"));
    }

    @Slow
    @Test
    void aHundredClonesRunAtOnce() {
        assertEquals("100", HOST.text(SNAPSHOT + """
                for clone in $(ramet clone s -n 100); do busybox wget -qO- http://$(ramet port $clone 80)/etc/machine-id; done | sort -u | wc -l
                """));
    }
}
