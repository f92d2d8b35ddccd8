package dev.ramet.support;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.api.Architecture;
import dev.ramet.api.hypervisor.CpuModel;
import dev.ramet.api.snapshot.HostNeeds;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class NodeLabelsTest {
    @Test
    void aLevelNeedsItsPublishedFlags() {
        NodeLabels labels = NodeLabels.of(new HostNeeds(
                Architecture.AMD64, "qemu", true, "GenuineIntel", null, Set.copyOf(CpuModel.X86_64_V3.flags())));
        assertEquals(Map.of("kubernetes.io/os", "linux", "kubernetes.io/arch", "amd64"), labels.standard());
        assertEquals(
                "{cpuid.AVX=true, cpuid.AVX2=true, cpuid.FMA3=true, cpuid.MOVBE=true, cpuid.XSAVE=true, model.vendor_id=Intel}",
                discovered(labels));
    }

    @Test
    void theHostsProcessorNeedsItsGeneration() {
        assertEquals(
                "{cpuid.AESNI=true, cpuid.AVX512VNNI=true, model.family=25, model.id=17, model.vendor_id=AMD}",
                discovered(NodeLabels.of(new HostNeeds(
                        Architecture.AMD64,
                        "gvisor",
                        false,
                        "AuthenticAMD",
                        new HostNeeds.Generation(25, 17),
                        Set.of("aes", "avx512_vnni", "bmi2", "nopl")))));
    }

    @Test
    void anEmulatedSnapshotFitsEveryNodeAndArmsFlagsAreNotIntels() {
        assertEquals(
                new NodeLabels(Map.of("kubernetes.io/os", "linux"), Map.of()),
                NodeLabels.of(new HostNeeds(null, "qemu", false, null, null, Set.of())));
        assertEquals(
                "{}",
                discovered(NodeLabels.of(new HostNeeds(Architecture.ARM64, "qemu", true, null, null, Set.of("aes")))));
    }

    private static String discovered(NodeLabels labels) {
        return labels.discovered().toString().replace("feature.node.kubernetes.io/cpu-", "");
    }
}
