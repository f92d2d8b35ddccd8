package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Image files, packed folders and named volumes. */
class DiskTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @Slow
    @Test
    void aSourceWritesInPlaceAndEachCloneHasItsOwnCopy() {
        assertEquals("""
                packed fixed
                c1: before c1 before c1 before c1
                c2: before c2 before c2 before c2
                a: before a before a before a
                before c1""", HOST.text("""
                rm -rf 'ä, b'; mkdir -p 'ä, b/folder' 'ä, b/fixed'; cd 'ä, b'; echo packed > folder/file; echo fixed > fixed/file
                mke2fs -q -t ext4 -O ^orphan_file disk.img 16m > /dev/null 2>&1 || mke2fs -qF -t ext4 disk.img 16m > /dev/null; chmod 600 disk.img
                mksquashfs fixed fixed.img -quiet -no-progress
                ramet run -d --name a --disk disk.img:/d --disk fixed.img:/d/ro:ro --disk-dir folder:/p -v data:/v builtin/busybox sleep 9999 > /dev/null
                note() { ramet exec $1 sh -c "for at in d p v; do echo $2 >> /\\$at/note; done"; }
                ramet exec a cat /p/file /d/ro/file | xargs; note a before
                ramet snapshot create a --tag s > /dev/null; ramet snapshot verify s > /dev/null
                ramet clone s --name c1 > /dev/null; note c1 c1; ramet snapshot create a --tag cold --disk-only > /dev/null
                ramet clone cold --name c2 > /dev/null; note c2 c2; note a a
                for vm in c1 c2 a; do echo $vm: $(ramet exec $vm cat /d/note /p/note /v/note); done
                ramet exec $(ramet fork c1) cat /v/note | xargs
                """));
        assertRefusalsWhileItRuns();
        assertEquals("before a before a\n600 packed", HOST.text("""
                cd 'ä, b'; ramet rm -f -t 0 a > /dev/null; e2fsck -fn disk.img > /dev/null 2>&1
                ramet run --rm --disk disk.img:/d:ro -v data:/v:ro builtin/busybox cat /d/note /v/note | xargs
                echo $(stat -c %a disk.img) $(cat folder/*); ramet volume rm data > /dev/null
                """));
    }

    @Slow
    @Test
    void aFileThatVmsShareStaysOpenToThemUntilTheLastHasEnded() {
        assumeTrue(Checkout.isRoot(), "an ordinary user's VMMs run as that user");
        assertEquals("640\n600\n440", HOST.text("""
                mkdir -p empty; mksquashfs empty both.img -quiet -no-progress -noappend; chmod 600 both.img
                for vm in a b; do ramet run -d --name $vm --disk both.img:/d:ro builtin/busybox sleep 9999 > /dev/null; done
                ramet rm -f -t 0 a > /dev/null; stat -c %a both.img; ramet snapshot create b --tag s > /dev/null
                ramet rm -f -t 0 b > /dev/null; stat -c %a both.img
                ramet rm -f -t 0 $(ramet clone s) > /dev/null; ramet pool prune > /dev/null; stat -c %a "$RAMET_HOME/snapshots/s/memory"
                """));
    }

    private static void assertRefusalsWhileItRuns() {
        HOST.run("ramet run --disk 'ä, b/disk.img:/d' builtin/busybox true").assertRefused("in use by another VM");
        HOST.run("ramet run -v data:/v:ro builtin/busybox true")
                .assertRefused("the volume data is a disk that is in use");
        HOST.run("ramet run --disk 'ä, b/fixed.img:/d' builtin/busybox true").assertRefused("add :ro");
        HOST.run("ramet volume rm data").assertRefused("is mounted by a;");
    }

    @Test
    void aNewVolumeStartsAsTheImagesFolderAndTravelsInASnapshot() {
        assertEquals("kept\nroot\n67108864\nmine\nkept", HOST.text("""
                ramet volume create --size 64m kept
                ramet run -d --name a -v kept:/etc builtin/busybox sleep 9999 > /dev/null
                ramet exec a sh -c 'head -c4 /etc/passwd; echo; echo mine > /etc/note'
                ramet volume ls --json | sed -n 's/.*"size_bytes": \\([0-9]*\\).*/\\1/p'
                ramet snapshot create a --tag s > /dev/null; ramet snapshot export s file > /dev/null; ramet snapshot import file --tag t > /dev/null
                ramet snapshot run --snapshot t --exec 'cat /etc/note'
                ramet volume rm -f kept; ramet ls -aq; ls -A "$RAMET_HOME/volumes"
                """));
        HOST.run("ramet volume rm kept").assertRefused("no volume has the name");
        HOST.run("ramet volume create ../up").assertRefused("is not a volume's name");
    }

    @Slow
    @Test
    void anOptionSizesOneVmsDiskAndThoseOfItsClones() {
        assertEquals("2 2 2 32", HOST.text("""
                gib='df -k / | awk "NR == 2 { print int(\\$2 / 1048576) + 1 }"'
                quietly ramet run -d --name a --storage overlay --opt overlay.disk_gib=9 --opt overlay.DISK_GIB=2 builtin/busybox sleep 9999
                first=$(ramet exec a sh -c "$gib"); ramet daemon stop
                echo $first $(ramet exec $(ramet fork a) sh -c "$gib") $(ramet snapshot create a --disk-only --tag cold > /dev/null; ramet exec $(ramet clone cold) sh -c "$gib") \\
                    $(ramet run --rm builtin/busybox sh -c "$gib")
                refused() { fails "$1" ramet run --storage overlay --opt "$2" builtin/busybox true; }
                refused 'is not PLUGIN.KEY=VALUE' disk_gib=2
                refused 'from 1 to 4096, not "0"' overlay.disk_gib=0
                refused 'overlay has no option size; it takes disk_gib' overlay.size=2
                refused "names none of this VM's plug-ins" btrfs.disk_gib=2
                """));
    }

    @Slow
    @ParameterizedTest
    @ValueSource(strings = {"xfs", "btrfs"})
    void otherFileSystemsGetTheirModules(String type) {
        assertEquals(type, HOST.text("""
                rm -f other.img; truncate -s 400m other.img; mkfs.%s -q other.img > /dev/null
                ramet run --rm --disk other.img:/d builtin/busybox sh -c 'grep " /d " /proc/mounts | cut -d" " -f3 > /d/type'
                ramet run --rm --disk other.img:/d builtin/busybox cat /d/type
                """.formatted(type)));
    }

    @Slow
    @Test
    void anErofsImageIsRead() {
        assertEquals("packed", HOST.text("""
                mkdir -p tree; echo packed > tree/note; mkfs.erofs tree.erofs tree > /dev/null
                ramet run --rm --disk tree.erofs:/d:ro builtin/busybox cat /d/note
                """));
    }
}
