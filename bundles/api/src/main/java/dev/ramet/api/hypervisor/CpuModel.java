package dev.ramet.api.hypervisor;

import dev.ramet.api.RametException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The processor that a guest sees: the host's, or a level of the x86-64 psABI, which many hosts have. */
public enum CpuModel {
    HOST(""),
    X86_64_V2("cx16 lahf_lm pni popcnt sse4_1 sse4_2 ssse3"),
    X86_64_V3(X86_64_V2.flags + " abm avx avx2 bmi1 bmi2 f16c fma movbe xsave"),
    X86_64_V4(X86_64_V3.flags + " avx512bw avx512cd avx512dq avx512f avx512vl");

    private final String flags;

    CpuModel(String flags) {
        this.flags = flags;
    }

    /** Refuses what is not the {@link #word} of one. */
    public static CpuModel parse(String word) {
        return Stream.of(values())
                .filter(model -> model.word().equals(word))
                .findFirst()
                .orElseThrow(() -> RametException.invalid(
                        "a processor model is host, x86-64-v2, x86-64-v3 or x86-64-v4, not \"" + word + "\""));
    }

    public String word() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    @Override
    public String toString() {
        return word();
    }

    /** What a level has beyond every amd64 processor, by the names of {@code /proc/cpuinfo}. */
    public List<String> flags() {
        return flags.isEmpty() ? List.of() : List.of(flags.split(" "));
    }
}
