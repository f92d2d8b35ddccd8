package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Snapshots of clones. */
class DiffTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    /** Both are taken of the same paused VM, so any difference is the diff's fault. */
    private static final String PRELUDE = """
            ramet run -d --name c0 -m 256m builtin/busybox sh -c 'i=0; while :; do i=$((i + 1)); echo $i > /dev/shm/count
                dd if=/bin/busybox of=/load$((i % 4)) bs=64k count=4 skip=$((i % 20)) conv=fsync 2> /dev/null; done' > /dev/null
            ramet snapshot create c0 --tag s0 > /dev/null; ramet rm -f c0 > /dev/null
            kind() { ramet snapshot inspect $1 | sed -n 's/.*"kind": "\\(.*\\)".*/\\1/p'; }
            data() { qemu-img map -f raw --output json "$RAMET_HOME/snapshots/$1/memory" | awk -F'[:,]' '/"data": true/ { sum += $4 } END { print sum }'; }
            compare() {
                ramet pause $1; ramet snapshot create $1 --tag $2; ramet snapshot create $1 --full --tag whole
                cmp "$RAMET_HOME"/snapshots/{$2,whole}/memory >&2; [ "$(kind $2) $(kind whole)" = 'diff full' ]
                # Pages of zeros are holes in both. XFS shows what it has set aside for a write as data.
                [ $(stat -fc %T "$RAMET_HOME") = xfs -o $(data $2) = $(data whole) ]
                ramet snapshot rm whole
            } > /dev/null
            """;

    @Slow
    @Test
    void tenGenerationsUnderLoadEqualFullSnapshotsInEveryMode() {
        assertEquals("1 2 3 4 5 6 7 8 9 10\ns10 is intact", HOST.text(PRELUDE + """
                modes=($(ramet plugins | awk '$1 == "memory" && $5 == "yes" { print $2 }'))
                for n in $(seq 10); do
                    ramet clone s$((n - 1)) --name c --memory-mode ${modes[n % ${#modes[@]}]} > /dev/null
                    ramet exec c sh -c "echo $n | tee -a /dev/shm/notes >> /notes; cat /bin/busybox > /dev/shm/zeroed; dd if=/dev/zero of=/dev/shm/zeroed bs=1M count=1 conv=notrunc 2> /dev/null"
                    compare c s$n; ramet rm -f c > /dev/null; ramet snapshot rm s$((n - 1)) > /dev/null
                done
                ramet exec $(ramet clone s10) sh -c 'cmp /notes /dev/shm/notes && echo $(cat /notes)'; ramet snapshot verify s10
                """));
    }

    /** With its base swapped for a copy, the daemon cannot find the mapping whose changes it would read. */
    @Slow
    @Test
    void aDiffThatCannotBeTrustedIsRetakenInFull() {
        assertEquals("full\nchanged", HOST.text(PRELUDE + """
                ramet clone s0 --name c --memory-mode file > /dev/null; ramet exec c sh -c 'echo changed > /dev/shm/note'
                (cd "$RAMET_HOME/vms/$(field c id)"; cp memory copy; mv -f copy memory)
                ramet snapshot create c --tag s > /dev/null; kind s; ramet exec $(ramet clone s) cat /dev/shm/note
                """));
    }

    @Slow
    @ParameterizedTest
    @ValueSource(
            strings = {
                "ramet setup --store store --store-size 2g",
                "truncate -s 2g xfs; mkfs.xfs -q xfs; mkdir store; mount -o loop xfs store; rm xfs"
            })
    void withReflinksOnlyTheChangesTakeSpace(String makeStore) {
        assumeTrue(Checkout.isRoot(), "only root can mount a file system");
        List<String> lines =
                HOST.text("""
                rm -rf store store.btrfs; (%s) > /dev/null; export RAMET_HOME=$PWD/store
                trap 'ramet rm -fa > /dev/null; ramet daemon stop; umount -l store' EXIT
                """.formatted(makeStore) + PRELUDE + """
                ramet clone s0 --name c > /dev/null; ramet exec c sh -c 'cat $(yes /bin/busybox | head -20) > /big; cp /big /dev/shm'
                ramet snapshot create c --tag base > /dev/null; ramet rm -f c > /dev/null; ramet clone base --name c > /dev/null
                ls "$RAMET_HOME/vms/$(field c id)" | grep ^disk; ramet exec c sh -c 'cat /bin/busybox > /dev/shm/small'
                compare c small; ramet exec $(ramet clone small) cmp /big /dev/shm/big
                ramet snapshot ls --shared --filter user --json | sed -n 's/.*"disk_bytes": \\([0-9]*\\).*/\\1/p' | tail -2
                """).lines().toList();
        assertEquals("disk-0.raw", lines.getFirst());
        assertTrue(
                Long.parseLong(lines.get(1)) > 100 << 20 && Long.parseLong(lines.get(2)) < 24 << 20, lines::toString);
    }

    @Test
    void aSnapshotThatFailsLeavesItsSourceRunningAndNothingElse() {
        assertEquals("No space left on device\nalive\n0\ns\nthe VMM ended with signal 9\ns", HOST.text("""
                mkdir -p small; mount -t tmpfs -o size=400m tmpfs small; export RAMET_HOME=$PWD/small
                trap 'ramet rm -fa > /dev/null; ramet daemon stop; umount -l small' EXIT
                ramet run -d --name a --no-cache builtin/busybox sleep 1000 > /dev/null; ramet exec a sh -c 'cat $(yes /bin/busybox | head -30) > /dev/shm/fill'
                head -c 360m /dev/zero > small/filler
                ramet snapshot create a --tag s 2> error || grep -o 'No space left on device' error
                ramet exec a echo alive; ls -A small/snapshots | wc -l; rm small/filler; ramet snapshot create a --tag s
                vmm=$(field a pid); ramet snapshot create a --tag t 2> /dev/null &
                timeout 60 sh -c 'until [ -e small/snapshots/.draft-*/devices ]; do :; done'; kill -9 $vmm; not wait $!
                eventually is a status exited; field a error; ls -A small/snapshots
                """));
    }
}
