package dev.ramet.pages.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.memory.CloneMemory;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.memory.MemoryRegion;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.linux.Userfaults;
import java.nio.file.Path;
import java.util.List;

/** One mode of the page server, as a plug-in. */
record ModeSource(Mode mode, PageServer server) implements MemorySource {
    @Override
    public String name() {
        return mode.word();
    }

    @Override
    public Availability availability() {
        return Userfaults.availability();
    }

    /** Only a copy of everything can be sure of its huge pages. */
    @Override
    public Fit fit(Conditions conditions) {
        return mode == Mode.EAGER && (conditions.nestedKvm() || conditions.hugePages())
                ? Fit.PREFERRED
                : MemorySource.super.fit(conditions);
    }

    @Override
    public Class<? extends MemoryBacking> backing() {
        return mode == Mode.SHARED ? MemoryBacking.SharedCopy.class : MemoryBacking.Copied.class;
    }

    @Override
    public MemoryBacking open(CloneMemory clone) {
        return mode == Mode.SHARED
                ? new MemoryBacking.SharedCopy(server.sharedCopy(clone.snapshot()))
                : new MemoryBacking.Copied();
    }

    @Override
    public void serve(CloneMemory clone) {
        server.serve(clone, mode);
    }

    @Override
    public void awaitReady(CloneMemory clone) {
        if (mode == Mode.EAGER) {
            server.session(clone.folder()).ifPresent(CloneSession::awaitReplay);
        }
    }

    @Override
    public List<MemoryRegion> regions(Path folder) {
        return server.session(folder).map(CloneSession::regions).orElse(List.of());
    }
}
