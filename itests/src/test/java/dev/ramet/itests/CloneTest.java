package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The main job: snapshots and their clones. */
class CloneTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    private static final String SOURCE = "ramet run -d --name source builtin/busybox sleep 1000 > /dev/null\n";

    @Test
    void postgresClonesAnswerAloneAndOutliveTheirSource() throws IOException {
        JsonNode clones = HOST.run("""
                ramet run -d --name db -p 5432 --health-cmd 'pg_isready -h 127.0.0.1' --wait '%s' > /dev/null
                sql db 'create table t as select 42'
                ramet snapshot create db --tag warm > /dev/null
                ramet clone warm -n 8 --json
                """.formatted(TestImages.postgres())).json();
        List<String> names = clones.findValuesAsText("name");
        assertEquals(8, Set.copyOf(clones.findValuesAsText("host_port")).size());
        assertEquals(Set.of("healthy"), Set.copyOf(clones.findValuesAsText("health")));

        for (int index = 0; index < names.size(); index++) {
            assertEquals(
                    "42", HOST.text("sql %s 'table t; insert into t values (%d)'".formatted(names.get(index), index)));
        }
        assertEquals("42\n-1", HOST.text("sql db 'insert into t values (-1); table t'; ramet rm -f db > /dev/null"));
        for (int index = 0; index < names.size(); index++) {
            assertEquals("42\n" + index, HOST.text("sql " + names.get(index) + " 'table t'"));
        }
        assertEquals("warm is intact", HOST.text("ramet snapshot verify warm"));
    }

    /** The workload reports the first thing that it sees after each thaw, so a late identity would show. */
    @Test
    void aCloneIsUniqueBeforeItsWorkloadRuns() {
        List<String> lines = HOST.text("""
                ramet run -d --name source builtin/busybox sh -c '
                  read first < /etc/hostname; echo up
                  while read now < /etc/hostname; [ $now = $first ]; do :; done
                  # The shell reads a byte at a time, so that line may have begun before the snapshot.
                  read now < /etc/hostname
                  echo seen $now $(hostname) $(cat /etc/machine-id /proc/sys/kernel/random/boot_id) \\
                    $(head -c 16 /dev/urandom | md5sum | cut -c-32) $(date +%s); sleep 1000' > /dev/null
                eventually logged source up
                ramet snapshot create source --tag s > /dev/null
                ramet exec source sh -c 'echo seen $(hostname) $HOSTNAME $(cat /etc/machine-id /proc/sys/kernel/random/boot_id) - 0'
                ramet rm -f source > /dev/null
                sleep 6
                for name in a b c; do
                  date +%s; ramet clone s --name $name > /dev/null; eventually logged $name seen; ramet logs $name; date +%s
                  ramet rm -f $name > /dev/null
                done
                """).lines().toList();
        List<String[]> reports = lines.stream()
                .filter(line -> line.startsWith("seen"))
                .map(line -> line.split(" "))
                .toList();
        assertEquals(4, reports.size(), lines::toString);
        for (int field = 1; field <= 5; field++) {
            int index = field;
            assertEquals(
                    4, reports.stream().map(report -> report[index]).distinct().count(), lines::toString);
        }
        for (int clone = 1; clone <= 3; clone++) {
            assertEquals(reports.get(clone)[1], reports.get(clone)[2]);
            long clock = Long.parseLong(reports.get(clone)[6]);
            assertTrue(
                    clock >= Long.parseLong(lines.get(3 * clone - 2)) - 1
                            && clock <= Long.parseLong(lines.get(3 * clone)),
                    lines::toString);
        }
    }

    /** 40 MiB is past the size at which a snapshot seals the disk's top layer instead of copying it. */
    @Test
    void generationsKeepTheirOwnMemoryAndDisk() {
        assertEquals(
                "1 1\n1 2 1 2\n1 2 3 1 2 3\n1 2 3\nOK\nOK\none is intact\ntwo is intact\none", HOST.text(SOURCE + """
                note() { ramet exec $1 sh -c "echo $2 >> /dev/shm/memory; echo $2 >> /disk"; }
                show() { ramet exec --vm $1 sh -c 'sync; echo 3 > /proc/sys/vm/drop_caches'; ramet exec $1 cat /dev/shm/memory /disk | xargs; }
                ramet exec source sh -c 'cat $(yes /bin/busybox | head -24) | head -c 40m > /big; md5sum /big > /sum'
                note source 1; ramet snapshot create source --tag one > /dev/null; note source later
                ramet exec source sh -c 'echo spoilt | dd of=/big conv=notrunc 2> /dev/null; sync'
                ramet clone one --name child > /dev/null; show child; note child 2
                ramet snapshot create child --tag two > /dev/null; note child later
                ramet clone two --name grandchild > /dev/null; show grandchild; note grandchild 3
                last=$(ramet fork grandchild); show $last
                ramet rm -f source child grandchild > /dev/null
                ramet stop -t 0 $last > /dev/null; ramet start $last > /dev/null; ramet exec $last cat /disk | xargs
                ramet exec $last md5sum -c /sum | cut -d' ' -f2
                ramet exec $(ramet clone one) md5sum -c /sum | cut -d' ' -f2
                ramet snapshot verify one; ramet snapshot verify two
                ramet snapshot inspect two | sed -n 's/.*"parent": "\\(.*\\)".*/\\1/p'
                """));
    }

    @Test
    void aCloneTakesDiskOnlyForWhatItWrites() {
        List<Long> kibibytes =
                HOST.text(SOURCE + """
                own() { du -sk "$RAMET_HOME/snapshots" "$RAMET_HOME/vms/$(field c id)" | awk 'END { print $1 }'; }
                ramet exec source sh -c 'cat $(yes /bin/busybox | head -8) > /big'
                ramet snapshot create source --tag s > /dev/null; ramet clone s --name c > /dev/null; own
                ramet exec c sh -c 'head -c 4m /big > /new; sync'; own
                """).lines().map(Long::parseLong).toList();
        assertTrue(kibibytes.get(0) < 512, kibibytes::toString);
        assertTrue(kibibytes.get(1) > 4096 && kibibytes.get(1) < 8192, kibibytes::toString);
    }

    @Test
    void aStreamingExecLosesNothingToSnapshotsAndIsNotInherited() {
        assertEquals("whole\nsleep 555", HOST.text(SOURCE + """
                ramet exec -d source sleep 555
                seq 3000000 > sent; mkfifo gate
                cat sent gate sent | ramet exec -i source cat > received & streaming=$!
                eventually test -s received
                clone=$(ramet fork source)
                : > gate; ramet fork source > /dev/null
                wait $streaming; cat sent sent | cmp - received; echo whole
                ramet exec $clone ps -o args | grep -x -e cat -e 'sleep 555'
                """));
    }

    @Test
    void aPausedSourceStaysPaused() {
        assertEquals("paused\nrunning\nhello", HOST.text(SOURCE + """
                ramet pause source > /dev/null; ramet fork source > /dev/null; clone=$(ramet fork source)
                field source status; field $clone status
                ramet unpause source > /dev/null; ramet exec source echo hello
                """));
    }

    @Test
    void snapshotsAreRemovedOnlyWhenAskedOrUnused() {
        HOST.text(
                "ramet snapshot prune; ramet prepare --no-cache --tag s --health-log ready builtin/busybox sh -c 'sleep 1; touch /made; echo ready; sleep 1000'");
        assertEquals("", HOST.text("ramet ls -aq"));
        HOST.text("ramet clone s --name c");
        HOST.run("ramet snapshot rm s").assertRefused("has clones (c)");
        HOST.run("ramet snapshot create c --tag s").assertRefused("exists");
        HOST.run("ramet snapshot create c --tag ../s").assertRefused("not a valid name");
        assertEquals("/made", HOST.text("ramet snapshot rm -f s > /dev/null; ramet exec c ls /made"));

        String forked = HOST.text("ramet fork c");
        assertEquals(
                1, HOST.run("ramet snapshot ls --filter system --json").json().size());
        assertEquals(
                0,
                HOST.run("ramet rm -f " + forked + " > /dev/null; ramet snapshot ls --json")
                        .json()
                        .size());
    }

    @Test
    void clonesStartAllOrNone() {
        HOST.text(SOURCE + "ramet snapshot create source --tag s; ramet clone s --name c-3 -p 18080:80");
        HOST.run("ramet clone s -n 4 --name c").assertRefused("the name c-3 is in use");
        HOST.run("ramet clone s -p 127.0.0.1:18080:80").assertRefused("127.0.0.1:18080/tcp");
        HOST.run("ramet clone s -n 0").assertRefused("from 1 to");
        HOST.run("ramet clone s --memory-mode magic").assertRefused("there is: file");
        HOST.text(
                "cd \"$RAMET_HOME/snapshots/s\"; cp devices d; chmod u+w d; truncate -s 100 d; touch -r devices d; mv -f d devices");
        HOST.run("ramet snapshot verify s").assertRefused("devices differs");
        HOST.run("ramet clone s -n 3").assertRefused("did not start");
        assertEquals(
                List.of("source", "c-3"), HOST.run("ramet ls -a --json").json().findValuesAsText("name"));
    }

    @Slow
    @Test
    void aHomeOnANoexecMountWorks() {
        assertEquals("cloned", HOST.text("""
                mkdir noexec; mount -t tmpfs -o noexec tmpfs noexec; export RAMET_HOME=$PWD/noexec
                trap 'ramet rm -fa > /dev/null; ramet daemon stop' EXIT
                """ + SOURCE + "ramet exec $(ramet fork source) echo cloned"));
    }

    @Test
    void theDemoRuns() {
        String shown = HOST.text("ramet demo");
        assertEquals(
                4,
                shown.lines()
                        .filter(line -> line.matches("clone [0-9] +[0-9]+ ms"))
                        .count(),
                shown);
        assertEquals(
                3,
                shown.lines()
                        .filter(line -> line.endsWith("written before the snapshot"))
                        .count(),
                shown);
    }
}
