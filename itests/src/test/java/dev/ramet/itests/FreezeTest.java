package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.OnBothEngines;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A snapshot or a pause freezes the workload, whatever its processes are doing just then. */
class FreezeTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    @OnBothEngines
    void aProcessThatWaitsForAnotherIsFrozenAndGoesOnInEachCopy(String engine) {
        HOST.use(engine);
        assertEquals("message pipe stop trace vfork\nmessage pipe stop trace vfork", HOST.text("""
                musl-gcc -static -Wall -Wextra -Werror -o held-up '%s/itests/src/test/c/held-up.c'; ways='vfork trace stop pipe message'
                quietly ramet create --name a builtin/busybox sh -c 'for way; do /held-up $way & done; sleep 1000' - $ways
                ramet cp held-up a:/held-up; quietly ramet start a
                for way in $ways; do eventually logged a "$way waits"; done
                quietly ramet pause a; quietly ramet unpause a; clone=$(ramet fork a)
                for vm in a $clone; do
                    [ $(logged $vm 'went on') = 0 ]; ramet exec $vm touch /go
                    for way in $ways; do eventually logged $vm "$way went on"; done
                    ramet logs $vm | sed -n 's/ went on//p' | sort | xargs
                done
                """.formatted(
                        Checkout.ROOT)));
    }

    @Slow
    @OnBothEngines
    void aWorkloadThatKeepsStartingProgramsIsFrozenEveryTime(String engine) {
        HOST.use(engine);
        HOST.text("""
                quietly ramet run --wait --name a --cpus 2 --health-cmd true --health-interval 50ms builtin/busybox sh -c 'yes | xargs -n 1 -P 2 true'
                for round in $(seq 20); do
                    clone=$(ramet fork a); ramet exec $clone pidof xargs; quietly ramet rm -f -t 0 $clone
                done
                """);
    }
}
