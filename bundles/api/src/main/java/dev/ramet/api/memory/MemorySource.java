package dev.ramet.api.memory;

import dev.ramet.api.Plugin;
import java.nio.file.Path;
import org.osgi.annotation.versioning.ConsumerType;

/** A plug-in that supplies a clone's memory, chosen by {@code --memory-mode}. */
@ConsumerType
public interface MemorySource extends Plugin {
    /** The kind that {@link #open} returns. Only hypervisors that take it are given this mode. */
    Class<? extends MemoryBacking> backing();

    /** How the hypervisor should back a clone of this read-only memory file. */
    MemoryBacking open(Path snapshotMemory);
}
