package dev.ramet.core.internal.host;

import dev.ramet.api.Architecture;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.CpuModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The host's processor, as far as a snapshot taken under KVM depends on it.
 *
 * @param model its maker, family and model number
 */
public record HostCpu(String model, SortedSet<String> features) {
    private static volatile @Nullable HostCpu known;

    public static HostCpu get() {
        HostCpu cpu = known;
        if (cpu == null) {
            cpu = read();
            known = cpu;
        }
        return cpu;
    }

    /** Only on amd64. */
    public String vendor() {
        return model.split(" ", 2)[0];
    }

    /** Without this, a program in a sandbox learns of all the processor's features, whatever model it is to see. */
    public boolean trapsCpuid() {
        return features.contains("cpuid_fault");
    }

    public void requireLevel(CpuModel level) {
        List<String> missing =
                level.flags().stream().filter(flag -> !features.contains(flag)).toList();
        if (!missing.isEmpty()) {
            throw RametException.unsupported(
                    "this host's processor is not %s, since it lacks %s; use a lower --cpu-model"
                            .formatted(level.word(), String.join(" ", missing)));
        }
    }

    /** An arm64 processor does not say. */
    boolean showsNoVirtualization() {
        return Architecture.HOST == Architecture.AMD64 && !features.contains("vmx") && !features.contains("svm");
    }

    /** Whether this host is itself a VM. On arm64 only its firmware says so. */
    static boolean isVirtual() {
        if (Architecture.HOST == Architecture.AMD64) {
            return get().features.contains("hypervisor");
        }
        return Stream.of("/sys/class/dmi/id/product_name", "/proc/device-tree/compatible")
                .anyMatch(file -> {
                    try {
                        return Files.readString(Path.of(file))
                                .toLowerCase(Locale.ROOT)
                                .contains("virt");
                    } catch (IOException absent) {
                        return false;
                    }
                });
    }

    private static HostCpu read() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
            Map<String, String> first = lines.takeWhile(line -> line.contains(":"))
                    .map(line -> line.split(":", 2))
                    .collect(Collectors.toMap(field -> field[0].strip(), field -> field[1].strip(), (one, _) -> one));
            boolean isArm = Architecture.HOST == Architecture.ARM64;
            return new HostCpu(
                    isArm
                            ? "implementer %s part %s variant %s"
                                    .formatted(
                                            first.get("CPU implementer"),
                                            first.get("CPU part"),
                                            first.get("CPU variant"))
                            : "%s family %s model %s"
                                    .formatted(first.get("vendor_id"), first.get("cpu family"), first.get("model")),
                    Collections.unmodifiableSortedSet(new TreeSet<>(List.of(
                            first.getOrDefault(isArm ? "Features" : "flags", "").split(" ")))));
        } catch (IOException e) {
            throw RametException.cannot("read the processor's features", e);
        }
    }
}
