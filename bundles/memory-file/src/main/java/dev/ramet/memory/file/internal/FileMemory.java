package dev.ramet.memory.file.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.memory.CloneMemory;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.memory.MemorySource;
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
    public MemoryBacking open(CloneMemory clone) {
        return new MemoryBacking.PrivateFile(clone.snapshot().file());
    }

    @Override
    public Class<MemoryBacking.PrivateFile> backing() {
        return MemoryBacking.PrivateFile.class;
    }
}
