package dev.ramet.api.memory;

import dev.ramet.api.Plugin;
import java.nio.file.Path;
import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/** A plug-in that supplies a clone's memory, chosen by {@code --memory-mode}. */
@ConsumerType
public interface MemorySource extends Plugin {
    /**
     * What a clone is about to run on.
     *
     * @param nestedKvm whether the host is itself a VM, where each late fault is very slow
     */
    record Conditions(boolean nestedKvm, boolean hugePages) {}

    /** How well a mode suits them. With none named, a preferred mode is taken before one of a higher rank. */
    enum Fit {
        PREFERRED,
        POSSIBLE,
        IMPOSSIBLE
    }

    default Fit fit(Conditions conditions) {
        return conditions.hugePages() ? Fit.IMPOSSIBLE : Fit.POSSIBLE;
    }

    /** The kind that {@link #open} returns. Only hypervisors that take it are given this mode. */
    Class<? extends MemoryBacking> backing();

    /** How the hypervisor should back the clone. Called before its VMM starts, which may then not happen. */
    MemoryBacking open(CloneMemory clone);

    /** Called once the VMM has started, before it loads. From here the plug-in must find the clone again by itself. */
    default void serve(CloneMemory clone) {}

    /** Returns once the loaded clone may be handed out, or has ended. */
    default void awaitReady(CloneMemory clone) {}

    /** Returns once nothing more is being copied into the clone ahead of its faults. */
    default void awaitFilled(CloneMemory clone) {}

    /** Where a running clone's memory is, if the source has been told. Ramet finds a mapped file by itself. */
    default List<MemoryRegion> regions(Path folder) {
        return List.of();
    }
}
