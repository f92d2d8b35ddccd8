package dev.ramet.core.internal.snapshot;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.MemoryOptions;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.vm.Limits;
import dev.ramet.api.vm.PluginOption;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Tuning;
import dev.ramet.api.vm.VmSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A setting that a clone cannot take is refused, never ignored. */
class CloneRequestsTest {
    private static final Manifest SNAPSHOT = Manifest.FORMAT.read(Path.of("src/test/resources/manifest-format-1.json"));
    private static final VmSpec PLAIN = VmSpec.of("any", ProcessSpec.of(List.of()));

    @Test
    void aPlainRequestGetsTheSnapshotsSettings() {
        assertEquals(
                SNAPSHOT.blueprint().backends(),
                CloneRequests.apply(PLAIN, SNAPSHOT).backends());
    }

    @Test
    void everyOtherSettingIsNamed() {
        VmSpec other = new VmSpec(
                "any",
                null,
                null,
                Map.of(),
                null,
                PLAIN.process(),
                null,
                new VmSpec.Resources(0, 0, Limits.NONE, new MemoryOptions(true, null, false)),
                new VmSpec.Backends("other", "other", "other", "other", List.of(PluginOption.parse("other.key=1"))),
                new NetworkSpec(true, List.of(), List.of(), NetworkSpec.Ipv6.NONE, List.of(5432), Egress.CLOSED),
                List.of(),
                false,
                VmSpec.Caching.BOOT,
                List.of(),
                List.of("hook"),
                Tuning.NONE,
                VmSpec.Stopping.DEFAULTS);
        String refusal = assertThrows(RametException.class, () -> CloneRequests.apply(other, SNAPSHOT))
                .getMessage();
        assertEquals(
                "network mode, hypervisor, storage, profile, plug-in options, huge pages or balloon, restore hook, egress policy, forwarded ports",
                refusal.substring(refusal.indexOf(": ") + 2));
    }
}
