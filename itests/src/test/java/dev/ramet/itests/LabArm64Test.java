package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.LabHost;
import dev.ramet.itests.rig.Slow;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ramet in a lab host that is arm64. */
@Slow
class LabArm64Test {
    /** The last three need their programs for arm64. */
    @ParameterizedTest
    @CsvSource({
        "qemu, , 'kvm, aarch64'",
        "firecracker, firecracker, 'kvm, aarch64'",
        "cloud-hypervisor, cloud-hypervisor, 'kvm, aarch64'",
        "gvisor, runsc, 'native, aarch64'"
    })
    void theArm64PackageDoesTheMainJob(String hypervisor, String program, String engine) {
        assumeTrue(
                program == null
                        || Files.exists(
                                Path.of(System.getenv().getOrDefault("RAMET_TEST_ARM64_PROGRAMS", "/"), program)),
                "RAMET_TEST_ARM64_PROGRAMS names no folder with " + program);
        assertEquals(
                hypervisor + ": " + engine + ", shared back\n3 files, 3 ids; the host has back\nleft: 0",
                LabHost.check("check-arm64", "--", hypervisor).text());
    }

    @Test
    void aHostWithLargerPagesIsRefusedByName() {
        LabHost.check("check-arm64", "--kernel", "trixie:linux-image-arm64-16k")
                .assertRefused("this host's memory pages are 16 KiB");
    }
}
