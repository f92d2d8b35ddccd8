package dev.ramet.itests;

import dev.ramet.itests.rig.Binaries;
import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.LabHost;
import dev.ramet.itests.rig.Result;
import dev.ramet.itests.rig.Slow;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** VFIO, on the lab host's IOMMU and its stand-ins for GPUs. */
@Slow
class LabGpuTest {
    @Test
    void vfioPassesItsConformanceSuite() {
        System.out.println(
                LabHost.run("--emulate", "--suite", "suites.BuiltIn$Vfio").text());
    }

    @ParameterizedTest
    @ValueSource(strings = {"Qemu", "CloudHypervisor"})
    void gpusArePassedThrough(String hypervisor) {
        if (!hypervisor.equals("Qemu")) {
            Binaries.CLOUD_HYPERVISOR.path();
        }
        fetchKernelHeaders();
        System.out.println(
                LabHost.run("--emulate", "--suite", "suites.Gpus$" + hypervisor).text());
    }

    /** The stand-in's driver is built against them in the lab host, which has no network. */
    private static void fetchKernelHeaders() {
        for (String name : List.of("linux-headers", "linux-common", "linux-kbuild")) {
            ProcessBuilder fetch = new ProcessBuilder(Checkout.INSTALLATION + "/libexec/debian-package", name, "amd64");
            fetch.environment().put("RAMET_CACHE", Checkout.WORK + "/cache");
            Result.of(fetch, Duration.ofMinutes(10)).text();
        }
    }
}
