package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Other processors are played by another {@code /proc/cpuinfo}, from which alone Ramet learns of its host's. */
@Slow
@EnabledOnOs(architectures = "amd64")
class CpuModelTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    private static final String FUNCTIONS = """
            shown() { echo $(ramet exec $1 cat /proc/cpuinfo | grep -owE 'sse4_2|avx2|aes|avx512f' | sort -u); }
            be_host() { ramet daemon stop; umount -l /proc/cpuinfo 2> /dev/null || true; sed "$1" /proc/cpuinfo > cpuinfo; mount --bind cpuinfo /proc/cpuinfo; }
            traps='/^flags/s/$/ cpuid_fault/'; another='s/^model\\t.*/model : 250/; s/^vendor_id.*/vendor_id : HygonGenuine/'
            """;

    @BeforeEach
    void needsAvx2() {
        assumeTrue(HOST.run("grep -qw avx2 /proc/cpuinfo").status() == 0, "this host is not x86-64-v3");
    }

    @AfterEach
    void beThisHostAgain() {
        HOST.text("ramet daemon stop; umount -l /proc/cpuinfo || true");
    }

    @Test
    void anEmulatedGuestAndItsCloneSeeTheLevelOfTheSettingsOrOfTheirFile() {
        assertEquals("sse4_2\navx2 sse4_2\navx2 sse4_2", HOST.text(FUNCTIONS + """
                printf '[vm]\\nhypervisor = "qemu"\\ncpu_model = "x86-64-v2"\\n' > "$RAMET_HOME/config.toml"
                quietly ramet run -d --name a builtin/busybox sleep 999; shown a
                echo 'services: {b: {image: builtin/busybox, command: sleep 999, x-ramet: {cpu_model: x86-64-v3}}}' > compose.yaml
                quietly ramet up --name g; shown g-b
                quietly ramet snapshot create g-b --tag s; ramet snapshot export s s.ramet >&2; quietly ramet snapshot import s.ramet --tag t
                grep -q '"cpu_model" : "x86-64-v3"' "$RAMET_HOME/snapshots/t/manifest.json"
                clone=$(ramet clone t); shown $clone; quietly ramet rm -f -t 0 $clone
                """));
    }

    @Test
    void aSandboxsSnapshotMovesToAnyProcessorOfItsLevel() {
        HOST.use("gvisor");
        assertEquals("sse4_2\navx2 sse4_2\navx2 sse4_2", HOST.text(FUNCTIONS + """
                be_host "$traps"
                for model in x86-64-v2 x86-64-v3 host; do
                  quietly ramet run -d --name a --cpu-model $model builtin/busybox sleep 999; [ $model = host ] || shown a
                  quietly ramet snapshot create a --tag $model; quietly ramet rm -f -t 0 a
                done
                be_host "$another"
                shown $(ramet clone x86-64-v3); fails 'but this is HygonGenuine' ramet clone host
                quietly ramet rm -f -t 0 --all; be_host "$traps; s/ avx2//"
                quietly ramet clone x86-64-v2; fails 'this host lacks: avx2' ramet clone x86-64-v3
                fails 'is not x86-64-v3, since it lacks avx2' ramet run --cpu-model x86-64-v3 builtin/busybox true
                be_host 's/ cpuid_fault//'
                fails 'without CPUID faulting' ramet run --cpu-model x86-64-v2 builtin/busybox true
                """));
    }

    @Test
    void whatCannotBeHadIsRefused() {
        HOST.text("""
                fails 'x86-64-v4, not "skylake"' ramet run --cpu-model skylake builtin/busybox true
                fails 'cannot run VMs' ramet run --cpu-model x86-64-v2 --nested builtin/busybox true
                fails 'only for linux/amd64' ramet run --cpu-model x86-64-v2 --platform linux/arm64 builtin/busybox true
                fails 'does not emulate' ramet run --cpu-model x86-64-v4 --hypervisor qemu builtin/busybox true
                printf '[vm]\\ncpu_model = "v3"\\n' > "$RAMET_HOME/config.toml"; ramet ls &> said; grep "cpu_model must be one of host, " said
                """);
    }
}
