package dev.ramet.core.internal.snapshot;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.CpuModel;
import dev.ramet.api.snapshot.HostNeeds;
import dev.ramet.core.internal.host.HostCpu;
import java.util.List;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class CpuBindingTest {
    private static final HostCpu SKYLAKE = cpu("GenuineIntel family 6 model 85", CpuModel.X86_64_V4, "cpuid_fault");
    private static final HostCpu HASWELL = cpu("GenuineIntel family 6 model 63", CpuModel.X86_64_V3);
    private static final HostCpu NEHALEM = cpu("GenuineIntel family 6 model 26", CpuModel.X86_64_V2);
    private static final HostCpu MILAN = cpu("AuthenticAMD family 25 model 1", CpuModel.X86_64_V3);

    @Test
    void theHostsModelBindsToThatProcessor() {
        CpuBinding binding = CpuBinding.of(Accelerator.KVM, CpuModel.HOST, HASWELL);
        binding.require(HASWELL, "s");
        assertRefused(binding, SKYLAKE, "taken on the processor GenuineIntel family 6 model 63");
        assertEquals("GenuineIntel", binding.vendor());
        assertEquals(new HostNeeds.Generation(6, 63), binding.generation());
    }

    @Test
    void aLevelUnderKvmBindsToTheVendorAndTheLevel() {
        CpuBinding binding = CpuBinding.of(Accelerator.KVM, CpuModel.X86_64_V3, SKYLAKE);
        binding.require(HASWELL, "s");
        assertRefused(binding, NEHALEM, "lacks: abm avx avx2 bmi1 bmi2 f16c fma movbe xsave;");
        assertRefused(binding, MILAN, "but this is AuthenticAMD");
        assertEquals("GenuineIntel", binding.vendor());
        assertNull(binding.generation());
    }

    @Test
    void aLevelInASandboxHoldsOnlyWhereItsProgramsCouldNotSeeMore() {
        CpuBinding.of(Accelerator.NATIVE, CpuModel.X86_64_V3, SKYLAKE).require(MILAN, "s");
        assertRefused(CpuBinding.of(Accelerator.NATIVE, CpuModel.X86_64_V2, SKYLAKE), NEHALEM, "lacks: xsave;");
        assertRefused(CpuBinding.of(Accelerator.NATIVE, CpuModel.X86_64_V3, MILAN), SKYLAKE, "taken on the processor");
    }

    @Test
    void anArmProcessorHasNoVendorOrGeneration() {
        CpuBinding binding = CpuBinding.of(
                Accelerator.KVM, CpuModel.HOST, cpu("implementer 0x41 part 0xd0c variant 0x3", CpuModel.HOST));
        assertNull(binding.vendor());
        assertNull(binding.generation());
    }

    private static void assertRefused(CpuBinding binding, HostCpu host, String cause) {
        String said = ""
                + assertThrows(RametException.class, () -> binding.require(host, "s"))
                        .getMessage();
        assertTrue(said.contains(cause), said);
    }

    private static HostCpu cpu(String model, CpuModel level, String... more) {
        TreeSet<String> features = new TreeSet<>(level.flags());
        features.addAll(List.of(more));
        return new HostCpu(model, features);
    }
}
