package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Memory and disk space that a guest frees go back to the host. */
@Slow
class BalloonTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    private static final String PRELUDE = """
            fill() { ramet exec $1 sh -c "cat \\$(yes /bin/busybox | head -50) > $2; sync"; }
            resident() { awk '/RssAnon/ { print int($2 / 1024) }' /proc/$(field $1 pid)/status; }
            """;

    @Test
    void aBalloonTakesMemoryAndLeavesTheSnapshotAlone() {
        assertEquals("""
                {"target_mib":32,"actual_mib":32}
                {"target_mib":32,"actual_mib":32}
                {"target_mib":160,"actual_mib":160}
                returned
                s is intact
                {"target_mib":0,"actual_mib":0}
                {"target_mib":32,"actual_mib":32}""", HOST.text(PRELUDE + """
                ramet run -d --name a -m 256m --balloon 32 builtin/busybox sleep 1000 > /dev/null; ramet balloon a
                ramet snapshot create a --tag s > /dev/null; ramet clone s --name c > /dev/null; ramet balloon --name c
                ramet balloon c 0 > /dev/null; fill c /dev/shm/fill; ramet exec c rm /dev/shm/fill; before=$(resident c)
                ramet balloon c 160; [ $(resident c) -lt $((before - 50)) ] && echo returned
                ramet snapshot verify s; ramet balloon c 0; ramet balloon $(ramet clone s)
                """));
        HOST.run("ramet balloon c 250").assertRefused("from 0 to 192 MiB");
        HOST.run("ramet balloon c lots").assertRefused("one number of MiB");
        HOST.run("ramet pause c; ramet balloon c 10").assertRefused("is paused");
    }

    @Test
    void freedMemoryAndDeletedFilesGoBack() {
        HOST.text(PRELUDE + """
                ramet run -d --name a --free-page-reporting builtin/busybox sleep 1000
                fill a /dev/shm/fill; before=$(resident a); ramet exec a rm /dev/shm/fill; eventually eval '[ $(resident a) -lt $((before - 50)) ]'
                stored() { du -cm "$RAMET_HOME/vms/$(field a id)"/*.qcow2 | awk 'END { print $1 }'; }
                fill a /fill; [ $(stored) -gt 80 ]; ramet exec a sh -c 'rm /fill; sync'; eventually eval '[ $(stored) -lt 20 ]'
                """);
        HOST.run("ramet balloon $(ramet run -d builtin/busybox sleep 1000)").assertRefused("has no balloon");
    }
}
