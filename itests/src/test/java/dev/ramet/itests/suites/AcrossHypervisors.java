package dev.ramet.itests.suites;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Binaries;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A disk goes from QEMU, whose layers are qcow2, to the hypervisors that take only raw files, and back. */
class AcrossHypervisors {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @Test
    void aDiskOnlySnapshotBootsOnEach() {
        assertEquals("start qemu firecracker cloud-hypervisor", HOST.text("""
                printf '[hypervisor.firecracker]\\nbinary = "%s"\\n[hypervisor.cloud-hypervisor]\\nbinary = "%s"' > "$RAMET_HOME/config.toml"
                ramet run -d --name a --hypervisor qemu -m 128m builtin/busybox sleep 1000 > /dev/null; ramet exec a sh -c 'echo start > /path'
                for next in firecracker cloud-hypervisor qemu; do
                    ramet exec a sh -c "echo $(field a hypervisor) >> /path"; ramet snapshot create a --disk-only --tag $next > /dev/null
                    ramet rm -f a > /dev/null; ramet clone $next --hypervisor $next --name a > /dev/null
                done
                ramet exec a cat /path | xargs
                """.formatted(
                        Binaries.FIRECRACKER.path(), Binaries.CLOUD_HYPERVISOR.path())));
    }
}
