package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What an emulator can get wrong where a real processor does not. */
@Slow
class EmulationTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    /** Each change of this setting makes Linux patch its scheduler, which the sleepers keep running on the other processor. */
    @Test
    void aGuestAndItsCloneRewriteCodeThatAnotherProcessorRuns() {
        HOST.use("qemu");
        assertEquals("2\n2", HOST.text("""
                quietly ramet run -d --name a --cpus 2 --privileged builtin/busybox sleep 999
                for vm in a $(ramet fork a); do
                    ramet exec $vm sh -ec 'for sleeper in 1 2; do until [ -e /done ]; do usleep 100; done & done
                        for round in $(seq 1000); do echo $((round % 2)) > /proc/sys/kernel/sched_schedstats; done
                        touch /done; wait; nproc'
                done
                """));
    }
}
