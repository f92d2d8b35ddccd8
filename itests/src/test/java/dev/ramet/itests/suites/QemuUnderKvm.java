package dev.ramet.itests.suites;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** KVM, and the limits that need cgroup v2. */
class QemuUnderKvm {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @Test
    void runsAndClonesWithinItsLimits() {
        assumeTrue(Checkout.isRoot(), "only root is sure to be given cgroups");
        assertEquals("""
                kvm kvm cloned
                150000 100000
                402653184
                257
                0
                rbps=524288000 wbps=524288000 riops=max wiops=max
                qemu ramet-gate ramet-gate
                gone
                the VMM passed its memory limit""", HOST.text("""
                settings() { printf '[confinement]\\nrequire = ["files", "user", "limits"]\\nio_mib_per_second = 500\\n' > "$RAMET_HOME/config.toml"; }
                settings; ramet run -d --name a --no-cache --hypervisor qemu -m 128m --cpuset-cpus 0 builtin/busybox sleep 1000 > /dev/null
                clone=$(ramet fork a); echo $(field a accelerator) $(field $clone accelerator) $(ramet exec $clone echo cloned)
                vmm=$(field $clone pid); cgroup=/sys/fs/cgroup$(cut -d: -f3 /proc/$vmm/cgroup)
                (cd $cgroup; cat cpu.max memory.max pids.max cpuset.cpus; cut -d' ' -f2- io.max)
                ps -o comm= -p $(paste -sd, $cgroup/cgroup.procs) | grep -oE '^(qemu|ramet.*)' | sort | xargs
                ramet rm -f $clone > /dev/null; [ -e $cgroup ] || echo gone
                cgroup=/sys/fs/cgroup$(cut -d: -f3 /proc/$(field a pid)/cgroup)
                echo 0 > $cgroup/memory.swap.max; echo 20M > $cgroup/memory.max
                eventually is a status exited; field a error | cut -d';' -f1
                """));
    }
}
