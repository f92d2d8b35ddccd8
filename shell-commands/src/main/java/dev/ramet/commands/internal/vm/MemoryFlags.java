package dev.ramet.commands.internal.vm;

import dev.ramet.api.hypervisor.MemoryOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options for a VM's memory beyond its size. */
public final class MemoryFlags {
    @Option(
            names = "--balloon",
            paramLabel = "MIB",
            description = "Give it a balloon that takes this much from the guest; 0 for an empty one.")
    private @Nullable Integer balloonMib;

    @Option(
            names = "--free-page-reporting",
            description = "Have the guest give back the memory that it frees. Reusing it is then slower.")
    private boolean freePageReporting;

    @Option(
            names = "--hugepages",
            description = "Keep its memory, and its clones', in the host's reserved 2 MiB pages.")
    private boolean hugePages;

    MemoryOptions toOptions() {
        return new MemoryOptions(hugePages, balloonMib, freePageReporting);
    }
}
