package dev.ramet.itests;

import dev.ramet.itests.rig.Binaries;
import dev.ramet.itests.rig.LabHost;
import dev.ramet.itests.rig.Slow;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real Firecracker and Cloud Hypervisor. They run in the lab host, unless this host has KVM. */
@Slow
class LabHypervisorsTest {
    @ParameterizedTest
    @CsvSource({
        "FIRECRACKER, suites.AsUsersRunIt$Firecracker",
        "FIRECRACKER, suites.BuiltIn$Firecracker",
        "FIRECRACKER, suites.LargeVms$Firecracker",
        "FIRECRACKER, suites.FullDisk$Firecracker",
        "FIRECRACKER, suites.BuiltIn$OverlayOnFirecracker",
        "FIRECRACKER, suites.NetworksUnderKvm$Firecracker",
        "CLOUD_HYPERVISOR, suites.AsUsersRunIt$CloudHypervisor",
        "CLOUD_HYPERVISOR, suites.BuiltIn$CloudHypervisor",
        "CLOUD_HYPERVISOR, suites.LargeVms$CloudHypervisor",
        "CLOUD_HYPERVISOR, suites.FullDisk$CloudHypervisor",
        "CLOUD_HYPERVISOR, suites.NetworksUnderKvm$CloudHypervisor",
    })
    void theRealBinaryPasses(Binaries binary, String suite) {
        binary.path();
        LabHost.passes(suite);
    }

    @Test
    void aDiskMovesBetweenThem() {
        Stream.of(Binaries.values()).forEach(Binaries::path);
        LabHost.passes("suites.AcrossHypervisors");
    }
}
