package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.LabHost;
import dev.ramet.itests.rig.Result;
import dev.ramet.itests.rig.Slow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What needs a real KVM. It runs in the lab host, unless this host has one. */
@Slow
class LabTest {
    @Test
    void returnsACommandsOutputAndStatusFromAHostWithEverything() {
        Result result = LabHost.run("--emulate", "bash", "-ec", """
                test -w /dev/kvm; grep -qw memory /sys/fs/cgroup/cgroup.controllers; test -d /sys/kernel/iommu_groups/0
                grep -q 'HugePages_Free: *[1-9]' /proc/meminfo; command -v ramet > /dev/null
                echo out; echo err >&2; exit 3""");
        assertEquals(3, result.status(), result::toString);
        assertEquals("out\n", result.stdout());
        assertTrue(result.stderr().endsWith("err\n"), result::toString);
    }

    @Test
    void qemuRunsUnderKvm() {
        LabHost.passes("suites.QemuUnderKvm");
    }

    @Test
    void guestsGetHugePagesAndKvmOfTheirOwn() {
        LabHost.passes("suites.KvmGuests");
    }

    @Test
    void theServiceLeavesVmsRunningWhenItIsRestartedOrUpgraded() {
        makePackages();
        assertEquals(
                """
                user: ready, with a limited VM
                user: restarted
                user: the attached client got 7
                system: ready, with a limited VM
                system: restarted
                system: upgraded
                system: crashed
                system: the attached client got 7""",
                LabHost.run("--systemd", Checkout.ROOT + "/itests/lab/check-service")
                        .text());
    }

    @Test
    void aPowerCutLeavesEverySnapshotAndImageWholeOrAbsent(@TempDir Path folder) throws IOException {
        String notes = Files.createDirectory(folder.resolve("notes")).toString();
        Function<String, Result> boot = lastFile -> LabHost.run(
                "--disk",
                folder + "/disk",
                "--share",
                notes,
                Checkout.ROOT + "/itests/lab/check-power-cut",
                notes,
                lastFile);
        for (String lastFile : List.of("memory", "manifest.json")) {
            Result cut = boot.apply(lastFile);
            assertTrue(
                    cut.stderr().contains("the lab host ended early")
                            && !cut.stderr().matches("(?s).*line [0-9]+ failed.*"),
                    cut::toString);
        }
        assertEquals("whole after a cut", boot.apply("").text());
    }

    @ParameterizedTest
    @ValueSource(strings = {"bookworm", "trixie"})
    void theMainJobRunsUnderDebiansAppArmorProfiles(String release) {
        assertEquals("""
                source served, REACHED 1
                copy served, REACHED 1
                policy KEPT
                rootless, (enforce)
                0 outlive their keepers
                0 denials""", LabHost.check("check-apparmor", release).text());
    }

    @Test
    void theDoctorMendsWhatStandsInTheWayOnUbuntu() {
        makePackages();
        assertEquals("""
                lacks: network rootless,qemu with KVM
                after a boot: user:ada:rw-
                source served, REACHED 1
                copy served, REACHED 1
                policy KEPT
                rootless, (enforce)
                0 outlive their keepers
                0 denials
                the .deb lacks: 0
                profiles left: 0""", LabHost.check("check-apparmor", "ubuntu").text());
    }

    @Test
    void anEncryptedStoreShowsNothingAndOpensOnlyWithItsKey() {
        assertEquals(
                """
                btrfs in aes-xts-plain64
                unmounted: 0 unlocked, 0 notes
                No key available
                is an encrypted store
                a note for nobody else""",
                LabHost.run("--emulate", Checkout.ROOT + "/itests/lab/check-encrypted-store")
                        .text());
    }

    @Test
    void nfsWorks() {
        System.out.println(LabHost.run("--emulate", "--suite", "suites.Nfs").text());
    }

    private static void makePackages() {
        Result.of(new ProcessBuilder(Checkout.ROOT + "/bin/package", "--no-build"), Duration.ofMinutes(15))
                .text();
    }
}
