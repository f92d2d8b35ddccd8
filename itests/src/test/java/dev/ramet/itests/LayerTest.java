package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The host's space follows what a guest uses, and chains of layers stay short. */
@Slow
class LayerTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    /** A file of 38 MiB makes a snapshot seal the top layer. The two lowest layers are the cached boot's. */
    private static final String PRELUDE = """
            quietly ramet run -d --name a -m 256m --storage overlay -v data:/v builtin/busybox sleep 9999
            overwrite() { ramet exec a sh -c "cat \\$(yes /bin/busybox | head -40) | head -c 39845888 > $1; echo $2 >> $1"; }
            layers() { ls "$RAMET_HOME/vms/$(field $1 id)" | grep -c "^$2"; }
            takes_under() { [ $(du -cmL "$RAMET_HOME/vms/$(field a id)"/$2 | awk 'END { print $1 }') -lt $1 ]; }
            """;

    @Test
    void layersThatNoSnapshotNeedsAreMerged() {
        assertEquals("4\n3\n3 3\n3", HOST.text(PRELUDE + """
                for n in 1 2; do
                    overwrite /big $n; quietly ramet snapshot create a --disk-only --tag s; quietly ramet snapshot rm s
                done
                overwrite /big 3; quietly ramet snapshot create a --disk-only --tag s; layers a disk-
                ramet exec a sh -c 'echo 3 > /note; tail -c 2 /big; rm /big; sync'
                quietly ramet snapshot rm s; eventually takes_under 10 'disk-*.qcow2'
                echo $(layers a disk-) $(ls -l /proc/$(field a pid)/fd | grep -c /disk-)
                ramet exec $(ramet fork a) cat /note; quietly ramet rm -fa; quietly ramet volume rm data
                """));
    }

    @Test
    void aStoppedVmsLayersAreMergedToo() {
        assertEquals("5\n3\n2", HOST.text(PRELUDE + """
                for n in 1 2; do overwrite /big $n; quietly ramet snapshot create a --tag s$n; done
                quietly ramet stop -t 0 a; layers a disk-; quietly ramet snapshot rm s1 s2; layers a disk-
                takes_under 50 'disk-*.qcow2'; quietly ramet start a; ramet exec a tail -c 2 /big
                quietly ramet rm -fa; quietly ramet volume rm data
                """));
    }

    @Test
    void aVolumeGivesBackWhatIsDeleted() {
        HOST.text(PRELUDE + """
                overwrite /v/big 1; ramet exec a sync; not takes_under 30 'drive-*'
                ramet exec a sh -c 'rm /v/big; sync'; eventually takes_under 10 'drive-*'
                quietly ramet rm -fa; quietly ramet volume rm data
                """);
    }

    @Test
    void chainsStayShortOverGenerationsOfForks() {
        assertEquals("20 20", HOST.text(PRELUDE + """
                vm=a
                for n in $(seq 20); do
                    ramet exec $vm sh -c "echo $n | tee /$n.note > /v/$n.note"
                    child=$(ramet fork $vm); quietly ramet rm -f -t 0 $vm; vm=$child
                    [ $(layers $vm disk-) -le 6 ]; [ $(layers $vm drive-) -le 6 ]
                done
                quietly ramet stop -t 0 $vm; quietly ramet start $vm
                ramet exec $vm sh -c 'echo $(sort -u /*.note | wc -l) $(sort -u /v/*.note | wc -l)'; quietly ramet volume rm data
                """));
    }
}
