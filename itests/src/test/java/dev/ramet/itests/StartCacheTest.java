package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A {@code run} restores instead of booting. Its trace tells whether a kernel was booted for it. */
class StartCacheTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    private static final String PRELUDE = """
            ramet snapshot prune > /dev/null
            how() { ramet run --rm --trace "$@" builtin/busybox true 2> trace; grep -q 'boot the kernel' trace && echo booted || echo restored; }
            entries() { ramet snapshot ls --filter system | awk 'NR > 1 { print $1 }'; }
            """;

    @Test
    void aRestoredRunIsANewMachineAndHoldsNoSecretOfAnother() {
        assertEquals(
                "1 entry\n1 booted\n4 machines\n4 times only its own\nnot in the cache\nno file of the first",
                HOST.text(PRELUDE + """
                for n in 1 2 3 4; do ramet run --trace --name r$n -e TOKEN=hush-hush-$n builtin/busybox sh -c 'cat /etc/machine-id; env | grep -c hush; touch /$TOKEN' > out$n 2> trace$n & done; wait
                echo $(entries | wc -l) entry; echo $(cat trace? | grep -c 'boot the kernel') booted
                echo $(head -qn1 out? | sort -u | wc -l) machines; echo $(tail -qn1 out? | grep -cx 1) times only its own
                find "$RAMET_HOME/snapshots" -type f ! -name disk-0.raw -exec grep -l hush-hush {} + || echo not in the cache
                ramet run --rm builtin/busybox ls / | grep hush || echo no file of the first
                """));
        HOST.run("ramet clone $(ramet snapshot ls | awk '/^cache/ { print $1 }')")
                .assertRefused("is a cached boot");
    }

    @Test
    void anImageThatHasNeverRunBootsNoKernel() {
        TestImages.toolbox(HOST);
        assertEquals("new\n0 boots, 1 entry", HOST.text(PRELUDE + """
        how > /dev/null; ramet run --rm --trace oci:toolbox:latest ls /opaque 2> trace
        echo $(grep -c 'boot the kernel' trace) boots, $(entries | wc -l) entry
        """));
    }

    @Slow
    @Test
    void aCacheTooSmallForOneBootCostsOneExtraBootOnly() {
        assertEquals("1", HOST.text(PRELUDE + """
        printf '[vm]\\ncache_mib = 1' > "$RAMET_HOME/config.toml"
        how -m 200m > /dev/null; how -m 200m > /dev/null; grep -c 'boot the kernel' trace
        """));
    }

    @Slow
    @Test
    void theKeyHoldsWhatShapesTheGuestAndTheLeastRecentlyUsedGoes() {
        assertEquals("booted restored booted booted restored booted restored booted", HOST.text(PRELUDE + """
                printf '[vm]\\ncache_mib = 160' > "$RAMET_HOME/config.toml"
                # The budget holds two guests of about this size, and not three.
                small() { how -m 320m "$@"; }
                echo $(small; small -e A=b -p 80 -h other --privileged; small --no-cache; how -m 384m; small; small --network none; small; how -m 384m)
                """));
    }

    @Slow
    @ParameterizedTest
    @ValueSource(
            strings = {
                "printf damage | dd of=memory bs=1 seek=16777216 conv=notrunc 2> /dev/null",
                "sed -i '2d; s/\"hypervisor_version\" : .*/\"hypervisor_version\" : \"1.0\",/' manifest.json; ramet daemon stop",
                "sed -i '2d; s/^    \"devices\" :.*//' manifest.json; truncate -s 1000 devices; ramet daemon stop",
            })
    void aDamagedOrStaleEntryIsRebuilt(String spoil) {
        assertEquals(
                "booted\nrestored",
                HOST.text(PRELUDE + "how > /dev/null; (cd \"$RAMET_HOME/snapshots/$(entries)\"; chmod u+w *; " + spoil
                        + "); how; how"));
    }

    @Test
    void aStartupSnapshotServesOnlyTheSameRun() {
        List<String> starts = HOST.text(PRELUDE + """
                start() {
                    vm=$(ramet run --wait --startup-snapshot -p 80 --health-cmd 'test -e /started' -e TOKEN=$1 builtin/busybox \\
                        sh -c 'echo $TOKEN $(cat /proc/sys/kernel/random/uuid) > /new; mv /new /started; httpd -f -h /')
                    eventually busybox wget -O- http://$(ramet port $vm 80)/started
                    echo $(field $vm health) $(ramet exec $vm sh -c 'cat /started; echo later >> /started')
                }
                start one; start one; start two
                """).lines().toList();
        assertTrue(starts.getFirst().matches("healthy one [-0-9a-f]+"), starts::toString);
        assertEquals(starts.getFirst(), starts.get(1));
        assertTrue(starts.getLast().matches("healthy two [-0-9a-f]+"), starts::toString);
        HOST.run("ramet run --startup-snapshot builtin/busybox").assertRefused("needs a health check");
        HOST.run("ramet run -i --startup-snapshot --health-cmd true builtin/busybox")
                .assertRefused("does not go with -i");
    }

    @Test
    void aWorkloadThatAUserHasEnteredIsNotCached() {
        assertEquals("1", HOST.text(PRELUDE + """
                ramet run -d --name a --startup-snapshot --health-cmd 'test -e /secret' builtin/busybox sleep 1000 > /dev/null
                ramet exec a touch /secret; eventually is a health healthy; entries | wc -l
                """));
    }

    @Test
    void pruningSparesWhatHasClonesAndBreaksNoVm() {
        assertEquals("1\nchild\nspare\nbase\nalive\nalive", HOST.text(PRELUDE + """
                how > /dev/null; ramet run -d --name a builtin/busybox sleep 1000 > /dev/null
                for tag in base spare; do ramet snapshot create a --tag $tag; done > /dev/null; ramet clone base --name c > /dev/null; ramet snapshot create c --tag child > /dev/null
                ramet snapshot prune --image other; ramet snapshot prune | wc -l; ramet snapshot prune --all -f | sort
                ramet snapshot ls | awk 'NR > 1 { print $1 }'; for vm in a c; do ramet exec $vm echo alive; done
                """));
        HOST.run("ramet snapshot prune --all").assertRefused("add -f");
    }
}
