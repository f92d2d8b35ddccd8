package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Result;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What VMMs can reach, and what they are held to. The limits of cgroups are in {@code suites.QemuUnderKvm}. */
class ConfinementTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    private static final String IDLE = "ramet run -d --name a --no-cache builtin/busybox sleep 1000 > /dev/null\n";

    @Test
    void aVmmReachesOnlyItsOwnFilesAndIsNotRoot() throws IOException {
        new StandInVmm(HOST).assertConfined();
    }

    @Slow
    @Test
    void whatTheHostForbidsIsSaidOnceAndCanBeRequired() {
        Result result = HOST.run("""
                    export RAMET_HOME=$PWD/forbidding
                    unshare --map-root-user sh -ec 'for kind in user mnt; do echo 0 > /proc/sys/user/max_${kind}_namespaces; done; ramet daemon start'
                    trap 'ramet daemon stop' EXIT
                    for _ in 1 2; do ramet run --rm --network none builtin/busybox echo ran; done
                    (ramet doctor || true) | grep -A1 'confinement files'
                    printf '[confinement]\\nrequire = ["Files"]' > "$RAMET_HOME/config.toml"
                    ramet run --rm --network none builtin/busybox echo ran
                    """);
        result.assertRefused("requires files, but VMMs can see this user's files (cannot create namespaces");
        assertTrue(result.stdout().matches("ran\nran\nlimited +confinement files: .*\n +Fix: .*\n"), result::toString);
        assertEquals(
                1,
                result.stderr()
                        .lines()
                        .filter(line -> line.startsWith("VMMs can see this user's files"))
                        .count(),
                result::toString);
    }

    @Test
    void aVmAndItsClonesKeepToTheirProcessors() {
        assertEquals("0\n0", HOST.text("""
                    ramet run -d --name a --cpuset-cpus 0 builtin/busybox sleep 1000 > /dev/null
                    for vm in a $(ramet fork a); do cat /proc/$(field $vm pid)/task/*/status | awk '/Cpus_allowed_list/ { print $2 }' | uniq; done
                    """));
        HOST.run("ramet run --cpuset-cpus 999 builtin/busybox").assertRefused("cannot be pinned to processor 999");
        HOST.run("ramet run --cpuset-cpus 3-1 builtin/busybox").assertRefused("not a list of processors");
        HOST.run("ramet run --hypervisor qemu --disk-bps 1m builtin/busybox").assertRefused("qemu has no rate limits");
        HOST.run(
                        "printf '[confinement]\\nrequire = [\"all\"]' > \"$RAMET_HOME/config.toml\"; ramet run builtin/busybox")
                .assertRefused("the parts are files, user and limits");
    }

    @Test
    void aSealedLayerIsTakenFromTheVmm() {
        assertEquals("disk-1.qcow2\ndisk-2.qcow2", HOST.text(IDLE + """
                    writable() { find "/proc/$(field a pid)/root$RAMET_HOME" -name '*.qcow2' -printf '%f\\n'; }
                    writable; ramet exec a sh -c 'cat $(yes /bin/busybox | head -24) > /big'
                    ramet snapshot create a > /dev/null; writable
                    """));
    }
}
