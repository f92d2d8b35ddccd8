package dev.ramet.core.internal.host;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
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

    boolean hasVirtualization() {
        return features.contains("vmx") || features.contains("svm");
    }

    private static HostCpu read() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
            Map<String, String> first = lines.takeWhile(line -> line.contains(":"))
                    .map(line -> line.split(":", 2))
                    .collect(Collectors.toMap(field -> field[0].strip(), field -> field[1].strip(), (one, _) -> one));
            return new HostCpu(
                    "%s family %s model %s"
                            .formatted(first.get("vendor_id"), first.get("cpu family"), first.get("model")),
                    Collections.unmodifiableSortedSet(new TreeSet<>(
                            List.of(first.getOrDefault("flags", "").split(" ")))));
        } catch (IOException e) {
            throw RametException.cannot("read the processor's features", e);
        }
    }
}
