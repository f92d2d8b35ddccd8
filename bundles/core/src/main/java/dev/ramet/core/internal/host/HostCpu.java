package dev.ramet.core.internal.host;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The host's processor, as far as a snapshot taken under KVM depends on it. */
public final class HostCpu {
    private HostCpu() {}

    public static SortedSet<String> features() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
            return lines.filter(line -> line.startsWith("flags"))
                    .limit(1)
                    .flatMap(line -> Arrays.stream(
                            line.substring(line.indexOf(':') + 1).strip().split(" ")))
                    .collect(Collectors.toCollection(TreeSet::new));
        } catch (IOException e) {
            throw RametException.cannot("read the processor's features", e);
        }
    }

    static boolean hasVirtualization() {
        return !Collections.disjoint(features(), Set.of("vmx", "svm"));
    }
}
