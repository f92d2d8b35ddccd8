package dev.ramet.core.internal.snapshot;

import dev.ramet.api.hypervisor.Drive;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.memory.SnapshotMemory;
import dev.ramet.api.sandbox.Sandboxing;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.api.storage.Storage;
import dev.ramet.core.internal.folder.CarriedGuest;
import dev.ramet.core.internal.folder.ShareFolders;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.host.Engine;
import dev.ramet.core.internal.launch.Recipe;
import dev.ramet.core.internal.launch.VmFolder;
import dev.ramet.core.internal.model.Drives;
import dev.ramet.core.internal.model.ImageFiles;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Gives a VM's folder the files of a snapshot. They are linked, so that the VM has them for as long as it needs them. */
record SnapshotFiles(SnapshotStore store, Backends backends) {
    /** Up to here, copying a clone's disks costs no more than starting a disk server, and the VMM reads them directly. */
    private static final long COPIED_BYTES = 8 << 20;

    /** Refuses what this host cannot restore. */
    Recipe recipe(Manifest manifest, String requestedHypervisor, String memoryMode) {
        Hypervisor hypervisor = new Compatibility(backends).hypervisorFor(manifest, requestedHypervisor);
        MemorySource memory = backends.memoryFor(
                new Engine(hypervisor, manifest.accelerator()),
                manifest.resolved().machine().memory(),
                memoryMode);
        return new Recipe(
                manifest.resolved(),
                manifest.planned(memory.name()),
                manifest.health(),
                Backends.snapshotting(hypervisor),
                memory,
                source(manifest, hypervisor));
    }

    /** For a clone, which gets a private view of the snapshot's shares. */
    Recipe.Source source(Manifest manifest, Hypervisor hypervisor) {
        return source(manifest, hypervisor, true);
    }

    /** For a run that starts from the cache, and so writes to the host as it would after a boot. */
    Recipe.Source sourceOnHostFolders(Manifest manifest, Hypervisor hypervisor) {
        return source(manifest, hypervisor, false);
    }

    private Recipe.Source source(Manifest manifest, Hypervisor hypervisor, boolean withViews) {
        return new Recipe.Source() {
            @Override
            public Disk populate(Path folder) {
                return SnapshotFiles.this.populate(manifest, hypervisor, folder, withViews);
            }

            @Override
            public SnapshotMemory memory(Path folder) {
                return SnapshotFiles.this.memory(manifest, folder);
            }
        };
    }

    private Disk populate(Manifest manifest, Hypervisor hypervisor, Path folder, boolean withViews) {
        Storage storage = backends.storageOf(manifest.resolved().backends());
        return store.use(manifest, snapshot -> {
            // Ramet 0.1.0 imported such snapshots.
            if (namesAReservedFile(manifest)) {
                throw new IOException(
                        "it has a file that poses as one of Ramet's own; remove it, and distrust its source");
            }
            // A cached boot's image and drives are only placeholders, and the VM brings its own.
            Drives drives = new Drives(snapshot, manifest.resolved().mounts());
            drives.passOnFixed(folder);
            Set<DiskFormat> formats = hypervisor.diskFormats().contains(DiskFormat.QCOW2)
                            || hypervisor instanceof Sandboxing
                            || !withViews
                            || isSmall(manifest.disk(), drives)
                    ? hypervisor.diskFormats()
                    : backends.servedFormats(hypervisor);
            if (manifest.resolved().hasWorkload()) {
                new ImageFiles(snapshot).passOn(folder);
                drives.branch(storage, formats, folder);
                ShareFolders.populate(snapshot, manifest.digests().keySet(), folder);
                if (withViews) {
                    views().populate(manifest, snapshot, folder);
                }
            }
            CarriedGuest.passOn(snapshot, folder);
            for (String file : manifest.machineFiles()) {
                Folders.linkOrCopy(snapshot.resolve(file), folder.resolve(file));
            }
            // A sandbox saves only the pages that it uses.
            if (manifest.hasMemory()
                    && !(hypervisor instanceof Sandboxing)
                    && Files.size(folder.resolve(Snapshotting.MEMORY_FILE))
                            != (long) manifest.resolved().machine().memoryMib() << 20) {
                throw new IOException("its memory file is truncated");
            }
            store.requireUnedited(manifest, snapshot);
            return storage.branch(manifest.disk(), snapshot, folder, formats);
        });
    }

    /** A clone's folder gets the machine's files and the layers under the names that the manifest gives them. */
    static boolean namesAReservedFile(Manifest manifest) {
        return Stream.concat(
                        manifest.machineFiles().stream(),
                        manifest.disk().layers().stream().map(Disk.Layer::file))
                .anyMatch(VmFolder::isReserved);
    }

    private static boolean isSmall(Disk disk, Drives drives) throws IOException {
        long bytes = 0;
        for (Drive drive : Stream.concat(Stream.of(new Drive(disk, false)), drives.all().stream())
                .toList()) {
            for (Disk.Layer layer :
                    drive.readOnly() ? List.<Disk.Layer>of() : drive.disk().layers()) {
                bytes += SparseFiles.allocatedBytes(drives.folder().resolve(layer.file()));
            }
        }
        return bytes <= COPIED_BYTES;
    }

    CloneViews views() {
        return new CloneViews(store, backends);
    }

    /** Its memory, as it lies in this folder. */
    SnapshotMemory memory(Manifest manifest, Path folder) {
        return new SnapshotMemory(
                manifest.id(), manifest.name(), folder.resolve(Snapshotting.MEMORY_FILE), store.notesOf(manifest));
    }
}
