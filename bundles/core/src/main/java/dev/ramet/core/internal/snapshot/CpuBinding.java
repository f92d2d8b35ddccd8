package dev.ramet.core.internal.snapshot;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.CpuModel;
import dev.ramet.api.snapshot.HostNeeds;
import dev.ramet.core.internal.host.HostCpu;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a guest has seen of the host's processor, and so needs of the next one.
 *
 * @param model a whole {@link HostCpu#model}, or only its first word, the vendor; null if any will do
 */
record CpuBinding(@Nullable String model, List<String> features) {
    static final CpuBinding NONE = new CpuBinding(null, List.of());

    private static final Pattern AMD64_MODEL = Pattern.compile("(\\S+)(?: family ([0-9]{1,5}) model ([0-9]{1,5}))?");

    static CpuBinding of(Accelerator accelerator, CpuModel shown, HostCpu host) {
        if (accelerator == Accelerator.EMULATED) {
            return NONE;
        }
        if (shown == CpuModel.HOST || (accelerator == Accelerator.NATIVE && !host.trapsCpuid())) {
            return new CpuBinding(host.model(), List.copyOf(host.features()));
        }
        // A guest's kernel has chosen its ways to make system calls by the vendor. A sandbox saves registers with
        // XSAVE.
        return accelerator == Accelerator.KVM
                ? new CpuBinding(host.vendor(), shown.flags())
                : new CpuBinding(
                        null,
                        Stream.concat(shown.flags().stream(), Stream.of("xsave"))
                                .distinct()
                                .toList());
    }

    void require(HostCpu here, String snapshot) {
        if (model != null && !model.equals(here.model()) && !model.equals(here.vendor())) {
            throw RametException.unsupported(
                    "the snapshot %s was taken on the processor %s, but this is %s; take it again"
                            .formatted(snapshot, model, here.model()));
        }
        Set<String> missing = new TreeSet<>(features);
        missing.removeAll(here.features());
        if (!missing.isEmpty()) {
            throw RametException.unsupported(
                    "the snapshot %s needs processor features that this host lacks: %s; take it again"
                            .formatted(snapshot, String.join(" ", missing)));
        }
    }

    @Nullable
    String vendor() {
        Matcher parts = AMD64_MODEL.matcher(model == null ? "" : model);
        return parts.matches() ? parts.group(1) : null;
    }

    HostNeeds.@Nullable Generation generation() {
        Matcher parts = AMD64_MODEL.matcher(model == null ? "" : model);
        return parts.matches() && parts.group(2) != null
                ? new HostNeeds.Generation(Integer.parseInt(parts.group(2)), Integer.parseInt(parts.group(3)))
                : null;
    }
}
