package dev.ramet.support;

import dev.ramet.api.Architecture;
import dev.ramet.api.snapshot.HostNeeds;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The labels of the Kubernetes nodes that can restore a snapshot. Some flags have no label, so the restore has the last word.
 *
 * @param standard those that every kubelet sets
 * @param discovered those that a node has only where Node Feature Discovery runs
 */
public record NodeLabels(Map<String, String> standard, Map<String, String> discovered) {
    private static final String CPU = "feature.node.kubernetes.io/cpu-";

    /** Every node on which Node Feature Discovery has run has this label. */
    public static final String DISCOVERY_MARK = CPU + "model.vendor_id";

    private static final Map<String, String> VENDORS =
            Map.of("GenuineIntel", "Intel", "AuthenticAMD", "AMD", "HygonGenuine", "Hygon");

    /** Of the flags that tell processors apart, those that it publishes by default. It leaves out those of x86-64-v2. */
    private static final Set<String> PUBLISHED = Set.of(
            "adx",
            "aes",
            "amx_bf16",
            "amx_int8",
            "amx_tile",
            "avx",
            "avx2",
            "avx512_bf16",
            "avx512_fp16",
            "avx512_vnni",
            "avx512bw",
            "avx512cd",
            "avx512dq",
            "avx512f",
            "avx512vl",
            "avx_vnni",
            "fma",
            "gfni",
            "movbe",
            "sha_ni",
            "vaes",
            "vpclmulqdq",
            "xsave");

    private static final Map<String, String> RENAMED = Map.of("aes", "AESNI", "fma", "FMA3", "sha_ni", "SHA");

    public static NodeLabels of(HostNeeds needs) {
        Map<String, String> standard = new TreeMap<>(Map.of("kubernetes.io/os", "linux"));
        Map<String, String> discovered = new TreeMap<>();
        if (needs.architecture() != null) {
            standard.put("kubernetes.io/arch", needs.architecture().word());
        }
        if (needs.architecture() == Architecture.AMD64) {
            if (needs.cpuVendor() != null && VENDORS.containsKey(needs.cpuVendor())) {
                discovered.put(DISCOVERY_MARK, VENDORS.get(needs.cpuVendor()));
            }
            if (needs.cpuGeneration() != null) {
                discovered.put(CPU + "model.family", "" + needs.cpuGeneration().family());
                discovered.put(CPU + "model.id", "" + needs.cpuGeneration().model());
            }
            needs.cpuFlags().stream()
                    .filter(PUBLISHED::contains)
                    .map(flag ->
                            RENAMED.getOrDefault(flag, flag.replace("_", "").toUpperCase(Locale.ROOT)))
                    .forEach(flag -> discovered.put(CPU + "cpuid." + flag, "true"));
        }
        return new NodeLabels(standard, discovered);
    }
}
