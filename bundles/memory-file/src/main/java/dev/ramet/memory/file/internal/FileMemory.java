package dev.ramet.memory.file.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.memory.MemorySource;
import java.nio.file.Path;
import org.osgi.service.component.annotations.Component;

/** Clones map the snapshot's memory privately, and so share every page that they have not written. */
@Component
public final class FileMemory implements MemorySource {
    @Override
    public String name() {
        return "file";
    }

    @Override
    public Availability availability() {
        return new Availability.Available();
    }

    @Override
    public MemoryBacking open(Path snapshotMemory) {
        return new MemoryBacking.PrivateFile(snapshotMemory);
    }

    @Override
    public Class<MemoryBacking.PrivateFile> backing() {
        return MemoryBacking.PrivateFile.class;
    }
}
