package dev.ramet.core.internal.snapshot;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Diffing;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.memory.MemoryRegion;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.launch.Suspension;
import dev.ramet.linux.PageUpdates;
import dev.ramet.linux.PrivateMapping;
import dev.ramet.linux.ProcessMaps;
import dev.ramet.linux.Reflinks;
import dev.ramet.linux.SparseFiles;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The memory of a restored VM's snapshot, made from its base. The base is shared or copied while the clone still runs; in the
 * pause, the pages that the clone has of its own are compared with it, and written where they differ.
 */
record MemoryDiff(Diffing hypervisor, Path base, Path draft, boolean sharesBase, Optional<MemorySource> source) {
    private static final Logger LOG = System.getLogger(MemoryDiff.class.getName());

    /** Empty for a VM that has no base. */
    static Optional<MemoryDiff> prepare(Suspension vm, Hypervisor hypervisor, Backends backends, Path draft)
            throws IOException {
        String mode = vm.record().boot().memoryMode();
        Path base = vm.folder().resolve(Snapshotting.MEMORY_FILE);
        if (mode == null || !(hypervisor instanceof Diffing diffing) || !Files.exists(base)) {
            return Optional.empty();
        }
        boolean shared = Reflinks.copy(base, draft.resolve(Snapshotting.MEMORY_FILE));
        return Optional.of(new MemoryDiff(
                diffing,
                base,
                draft,
                shared,
                backends.memories().ranked().stream()
                        .filter(source -> source.name().equals(mode))
                        .findFirst()));
    }

    /** Returns the bytes that are still shared with the base, or nothing if the diff cannot be trusted. */
    OptionalLong complete(MachineSpec machine, long pid) {
        Path memory = draft.resolve(Snapshotting.MEMORY_FILE);
        try (PageUpdates copy = new PageUpdates(memory)) {
            List<MemoryRegion> regions = regions(machine, pid);
            hypervisor.saveDevices(machine, pid, draft);
            long stored = 0;
            for (MemoryRegion region : regions) {
                stored += new PrivateMapping(pid, region.address(), region.bytes(), base).update(copy, region.offset());
            }
            return OptionalLong.of(sharesBase ? SparseFiles.allocatedBytes(memory) - stored : 0);
        } catch (IOException | RametException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw new RametException("cancelled", e);
            }
            LOG.log(Level.INFO, "taking a full snapshot in place of a diff: " + e.getMessage());
            return OptionalLong.empty();
        }
    }

    /** A clone that has rebooted since it was looked at, or whose VMM has mapped something else over a part, has gaps. */
    private List<MemoryRegion> regions(MachineSpec machine, long pid) throws IOException {
        List<MemoryRegion> told =
                source.map(plugin -> plugin.regions(machine.folder())).orElse(List.of());
        List<MemoryRegion> regions = told.isEmpty() ? ProcessMaps.ofFile(pid, base) : told;
        long covered = 0;
        for (MemoryRegion region : regions) {
            covered = region.offset() == covered ? covered + region.bytes() : -1;
        }
        if (covered != machine.memoryBytes()) {
            throw new IOException("not all of the clone's memory was found");
        }
        return regions;
    }
}
