package dev.ramet.itests.suites;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Binaries;
import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.TestHost;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The host's disk fills up under the VMMs that cannot wait for room. A VM has a raw file, and its clone the disk server. */
abstract class FullDisk {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    private final Binaries vmm;

    FullDisk(Binaries vmm) {
        this.vmm = vmm;
    }

    static class Firecracker extends FullDisk {
        Firecracker() {
            super(Binaries.FIRECRACKER);
        }
    }

    static class CloudHypervisor extends FullDisk {
        CloudHypervisor() {
            super(Binaries.CLOUD_HYPERVISOR);
        }
    }

    @Test
    void aGuestIsToldThatItsWriteFailedAndKeepsWhatItHadSynced() throws IOException {
        assumeTrue(Checkout.isRoot(), "only root can mount a small disk");
        Files.writeString(HOST.folder().resolve("config.toml"), vmm.settings());
        assertEquals("source again\nclone again\nsource", HOST.text("""
                mkdir small; mke2fs -q -t ext4 -m 0 small.img 900m > /dev/null; mount -o loop small.img small; chmod 700 small; export RAMET_HOME=$PWD/small
                trap 'rm -f small/ballast; ramet pool prune > /dev/null; ramet rm -f -t 0 -a > /dev/null; ramet daemon stop; umount -l small' EXIT
                cp config.toml small; note() { ramet exec $1 sh -c "seq 300000 > /long; echo $1 > /note; sync"; }
                quietly ramet run -d --no-cache --name source -m 192m builtin/busybox sleep 10000; note source
                quietly ramet snapshot create source --tag warm; quietly ramet clone warm --name clone; note clone; quietly ramet pool prune
                fill() { for size in 1M 1k; do sync -f small; dd if=/dev/zero bs=$size >> small/ballast 2> /dev/null || true; done; }
                fill; fails 'o space left on device' ramet snapshot create source --tag more
                for vm in source clone; do
                    fill; not ramet exec $vm sh -c 'seq 1000000 | dd of=/more bs=1M conv=fsync' 2> said; grep -qE 'Input/output error|Read-only' said
                done
                rm small/ballast
                for vm in source clone; do
                    quietly ramet restart -t 0 $vm; ramet exec $vm sh -c 'seq 300000 | cmp - /long && echo again >> /note && sync && xargs < /note'
                done
                ramet exec $(ramet clone warm) cat /note; not grep -w more <(ramet snapshot ls)
                """));
    }
}
