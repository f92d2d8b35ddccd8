package dev.ramet.itests.suites;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Binaries;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** On the VMMs that know only raw disks, a clone and a snapshot write what has changed, whatever the VM's size. */
abstract class LargeVms {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    private final Binaries vmm;

    LargeVms(Binaries vmm) {
        this.vmm = vmm;
    }

    static class Firecracker extends LargeVms {
        Firecracker() {
            super(Binaries.FIRECRACKER);
        }

        @Test
        void hugePagesAreServedOnDemand() {
            assertEquals("lazy kept", HOST.text("""
                    free() { cat /sys/kernel/mm/hugepages/hugepages-2048kB/free_hugepages; }; all=$(free)
                    ramet run -d --no-cache --name huge -m 192m --hugepages builtin/busybox sh -c 'echo kept > /dev/shm/note; sleep 1000' > /dev/null
                    ramet snapshot create huge --tag huge > /dev/null; ramet rm -f -t 0 huge > /dev/null
                    ramet clone huge --name lazy --memory-mode lazy > /dev/null; echo $(field lazy memory_mode) $(ramet exec lazy cat /dev/shm/note)
                    fails 'huge pages of 2 MiB are missing' ramet clone huge --memory-mode lazy
                    has_all_its_pages() { [ $(free) = $((all - 96)) ]; }; eventually has_all_its_pages
                    """));
        }
    }

    static class CloudHypervisor extends LargeVms {
        CloudHypervisor() {
            super(Binaries.CLOUD_HYPERVISOR);
        }
    }

    @BeforeEach
    void chooseTheHypervisor() throws IOException {
        Files.writeString(HOST.folder().resolve("config.toml"), vmm.settings());
        HOST.text("mkdir -p \"$RAMET_HOME\"; mv config.toml \"$RAMET_HOME\"");
    }

    @Test
    void aCloneSharesItsSnapshotsDisksAndKeepsItsOwnWrites() {
        assumeTrue(Files.isWritable(Path.of("/dev/fuse")), "this user may not open /dev/fuse");
        assertEquals("small\nsame\nfirst\nfirst second\nfirst second", HOST.text("""
                used() { du -sk "$RAMET_HOME" | cut -f1; }; sums() { ramet exec $1 md5sum /fill /volume/fill; }
                ramet run -d --no-cache --name source -m 256m -v /volume builtin/busybox sleep 10000 > /dev/null
                ramet exec source sh -c 'seq 3000000 > /fill; cp /fill /volume; echo first > /note'; sums source > sums
                ramet snapshot create source --tag filled > /dev/null; ramet rm -f -t 0 source > /dev/null
                before=$(used); ramet clone filled --name a > /dev/null; [ $(($(used) - before)) -lt 4096 ] && echo small
                ramet exec a sh -c 'echo second >> /note'; ramet snapshot create a --tag later > /dev/null; ramet clone later --name b > /dev/null
                ramet restart -t 0 a > /dev/null; sums a | cmp - sums; sums b | cmp - sums; echo same
                for vm in $(ramet clone filled) a b; do ramet exec $vm cat /note | xargs; done
                """));
    }

    @Test
    void anImageOfSeveralTiersLeavesRoomForEveryVolume() {
        TestImages.toolbox(HOST);
        assertEquals("upper 12", HOST.text("""
                mkdir large upper; head -c 5M /dev/urandom > large/large; echo upper > upper/note
                for layer in large upper; do tar -C $layer -cf $layer.tar .; umoci raw add-layer --image toolbox:latest $layer.tar; done
                ramet run -d --no-cache --name many -m 256m $(printf -- '-v /v%s ' {1..12}) oci:toolbox sleep 10000 > /dev/null
                ramet exec many sh -c 'for volume in /v[0-9]*; do echo written > $volume/file; done'
                ramet exec $(ramet fork many) sh -c 'echo $(cat /note) $(cat /v[0-9]*/file | wc -l)'
                """));
    }

    @Test
    void aSnapshotLeavesOutTheMemoryThatTheGuestHasNotTouched() {
        assertEquals("small\nkept", HOST.text("""
                ramet run -d --no-cache --name idle -m 1g builtin/busybox sh -c 'echo kept > /dev/shm/note; sleep 1000' > /dev/null
                ramet snapshot create idle --tag idle > /dev/null; ramet rm -f -t 0 idle > /dev/null
                [ $(du -m "$RAMET_HOME/snapshots/idle/memory" | cut -f1) -lt 200 ] && echo small
                ramet exec $(ramet clone idle) cat /dev/shm/note
                """));
    }
}
