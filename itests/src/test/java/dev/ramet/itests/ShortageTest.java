package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The host runs out of something. */
class ShortageTest {
    private static final String FUNCTIONS = """
            box="-m 192m --hypervisor qemu builtin/busybox"
            """;

    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    @Slow
    @Test
    void aFullDiskFailsCommandsAndHoldsAGuestsWritesUntilThereIsRoom() {
        assumeTrue(Checkout.isRoot(), "only root can mount a small disk");
        assertEquals("waits\nsame\nall work again", HOST.text(FUNCTIONS + """
                mkdir small; mke2fs -q -t ext4 -m 0 small.img 600m > /dev/null; mount -o loop small.img small; chmod 700 small; export RAMET_HOME=$PWD/small
                trap 'rm -f small/ballast; ramet pool prune > /dev/null; ramet rm -f -t 0 -a > /dev/null; ramet daemon stop; umount -l small' EXIT
                quietly ramet run -d --name a $box sleep 999; quietly ramet snapshot create a --tag warm; quietly ramet pool prune
                ramet exec a sh -c 'head -c 8000000 /dev/urandom > /dev/shm/noise'
                mkdir root; head -c 1M /dev/urandom > root/file; tar cf layer.tar root; umoci init --layout layout; umoci new --image layout:1; umoci raw add-layer --image layout:1 layer.tar
                commands=("run --rm $box true" 'clone warm' 'snapshot create a' 'fork a' 'pool set warm 1' 'volume create v' 'network create n' 'image pull oci:layout:1')
                fill() { for size in 1M 1k; do sync -f small; dd if=/dev/zero bs=$size >> small/ballast 2> /dev/null || true; done; }; fill
                for command in "${commands[@]}"; do fails 'No space left on device' ramet $command; fill; done
                ramet exec a dd if=/dev/shm/noise of=/copy conv=fsync status=none & writer=$!
                sleep 3; kill -0 $writer; echo waits; rm small/ballast; wait $writer
                ramet exec --privileged --vm a sh -c 'echo 1 > /proc/sys/vm/drop_caches'; ramet exec a cmp /copy /dev/shm/noise; echo same
                [ $(ramet ls -aq | wc -l) = 1 ]; for command in "${commands[@]}"; do quietly ramet $command; done; echo all work again
                quietly ramet pool set warm 0; not grep SEVERE small/daemon.log
                """));
    }

    /** A sandbox writes the host's files itself, and so is told at once. */
    @Test
    void aFullDiskFailsASandboxsWritesAndSnapshotsAndItRunsOn() {
        assumeTrue(Checkout.isRoot(), "only root can mount a small disk");
        HOST.assumeGvisor();
        assertEquals("kept kept", HOST.text("""
                mkdir tight; mke2fs -q -t ext4 -m 0 tight.img 128m > /dev/null; mount -o loop tight.img tight; chmod 700 tight; export RAMET_HOME=$PWD/tight
                trap 'rm -f tight/ballast; ramet pool prune > /dev/null; ramet rm -f -t 0 -a > /dev/null; ramet daemon stop; umount -l tight' EXIT
                quietly ramet run -d --name a --hypervisor gvisor builtin/busybox sleep 999; quietly ramet pool prune
                ramet exec a sh -c 'echo kept > /note; head -c 30000000 /dev/urandom > /dev/shm/noise'
                fallocate -l $(($(df --output=avail tight | tail -n 1) - 8192))k tight/ballast
                fails 'o space left on device' ramet snapshot create a --tag s
                not ramet exec a dd if=/dev/shm/noise of=/copy bs=1M conv=fsync 2> said; grep -q 'No space left' said
                rm tight/ballast; ramet exec a rm /copy; echo $(ramet exec a cat /note) $(ramet exec $(ramet fork a) cat /note)
                """));
    }

    @Test
    void withNoDescriptorsOrMemoryACommandIsRefusedAndVmsRunOn() {
        assertEquals("alive\nalive\nagain", HOST.text(FUNCTIONS + """
                quietly ramet run -d --name a $box sleep 999; quietly ramet pool prune; pid=$(daemon_pid)
                limit=$(prlimit -p $pid -n -o SOFT --noheadings --raw); trap 'prlimit -p $pid -n$limit:' EXIT
                prlimit -p $pid -n$(($(ls /proc/$pid/fd | wc -l) + 20)):; fails 'out of file descriptors' ramet run --rm $box true; ramet exec a echo alive
                for ((free = 0; ; free++)); do [ -e /proc/$pid/fd/$free ] || break; done
                prlimit -p $pid -n$free:; fails 'out of file descriptors' ramet ls; fails 'out of file descriptors' ramet ls; prlimit -p $pid -n$limit:
                printf '[vm]\\nreserve_mib = 1000000' > "$RAMET_HOME/config.toml"; fails 'MiB of memory available' ramet run --rm $box true; ramet exec a echo alive
                rm "$RAMET_HOME/config.toml"; ramet run --rm $box echo again; [ $(daemon_pid) = $pid ]
                """));
    }
}
