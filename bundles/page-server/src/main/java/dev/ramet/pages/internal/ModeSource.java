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

    /** The shared copy is of small pages. */
    @Override
    public Fit fit(Conditions conditions) {
        return switch (mode) {
            case EAGER -> conditions.nestedKvm() ? Fit.PREFERRED : Fit.POSSIBLE;
            case LAZY -> Fit.POSSIBLE;
            case SHARED -> MemorySource.super.fit(conditions);
        };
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
            awaitFilled(clone);
        }
    }

    @Override
    public void awaitFilled(CloneMemory clone) {
        server.session(clone.folder()).ifPresent(CloneSession::awaitReplay);
    }

    @Override
    public List<MemoryRegion> regions(Path folder) {
        return server.session(folder).map(CloneSession::regions).orElse(List.of());
    }
}
