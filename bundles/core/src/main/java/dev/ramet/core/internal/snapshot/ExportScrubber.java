package dev.ramet.core.internal.snapshot;

import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Drive;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.api.storage.Storage;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.launch.SealedClone;
import dev.ramet.core.internal.launch.SealedClones;
import dev.ramet.core.internal.model.Drives;
import dev.ramet.core.internal.scrub.Ext4Scrubber;
import dev.ramet.core.internal.scrub.KernelReport;
import dev.ramet.core.internal.scrub.MemoryScrubber;
import dev.ramet.linux.Reflinks;
import dev.ramet.support.Folders;
import dev.ramet.support.RawText;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Takes out of an export what the guest has deleted or freed. It works on copies, so snapshots and clones pay nothing. */
record ExportScrubber(SnapshotFiles files, SealedClones clones) {
    private static final String WAY_OUT = "; a --disk-only snapshot can be exported";

    /** Replaces the disks and the memory among the links to a snapshot's files in this folder, and describes the result. */
    Manifest scrub(Manifest manifest, Path folder) throws IOException {
        if (manifest.accelerator() == Accelerator.NATIVE) {
            // A sandbox saves only the files and the pages that are in use, and its agent has wiped the pipes.
            return manifest;
        }
        Drives drives = new Drives(folder, manifest.resolved().mounts());
        requireExt4(drives);
        try (Undo cleanUp = new Undo()) {
            Path clean = files.store().newDraft(cleanUp);
            Disk disk = manifest.hasMemory()
                    ? restoreAndScrub(manifest, clean)
                    : scrubDisks(manifest, manifest.disk(), folder, clean);
            Map<String, String> digests = new TreeMap<>(manifest.digests());
            List<Disk> replaced = Stream.concat(
                            Stream.of(manifest.disk()), drives.all().stream().map(Drive::disk))
                    .toList();
            for (Disk layered : replaced) {
                for (Disk.Layer upper :
                        layered.layers().subList(1, layered.layers().size())) {
                    Files.delete(folder.resolve(upper.file()));
                    digests.remove(upper.file());
                }
            }
            for (Path file : Folders.list(clean)) {
                digests.put(String.valueOf(file.getFileName()), FileDigests.of(file));
                Files.move(file, folder.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
            }
            return manifest.withDisk(disk).withDigests(digests);
        }
    }

    private static void requireExt4(Drives drives) throws IOException {
        for (int number : drives.numbers().toArray()) {
            MountSpec mount = drives.mounts().get(number);
            if (!mount.readOnly() && !Ext4Scrubber.holdsExt4(drives.base(number))) {
                throw new IOException("deleted files cannot be removed from the disk at " + RawText.tame(mount.target())
                        + ", which is not ext4; use an ext4 disk or a volume, or mount it :ro");
            }
        }
    }

    private Disk restoreAndScrub(Manifest manifest, Path clean) throws IOException {
        try (Undo cleanUp = new Undo()) {
            SealedClone clone =
                    clones.restore(files.recipe(manifest, VmSpec.Backends.AUTO, VmSpec.Backends.AUTO), cleanUp);
            KernelReport kernel = clone.tidy();
            clone.save(clean);
            try {
                MemoryScrubber.scrub(
                        clean.resolve(Snapshotting.MEMORY_FILE),
                        kernel,
                        manifest.resolved().machine().guestArchitecture());
            } catch (IOException e) {
                throw new IOException(
                        "the memory that the guest's kernel has freed cannot be found: " + e.getMessage() + WAY_OUT, e);
            }
            return scrubDisks(manifest, clone.disk(), clone.folder(), clean);
        }
    }

    /** Each becomes one raw file, so that no lower layer keeps what an upper one covers. */
    private Disk scrubDisks(Manifest manifest, Disk disk, Path folder, Path clean) throws IOException {
        Storage storage = files.backends().storageOf(manifest.resolved().backends());
        List<MountSpec> mounts = manifest.resolved().mounts();
        Drives drives = new Drives(folder, mounts);
        Drives copies = new Drives(clean, mounts);
        Disk flat = storage.branch(disk, folder, clean, Set.of(DiskFormat.RAW));
        scrubDisk(manifest, clean.resolve(flat.top().file()), "/");
        drives.branch(storage, Set.of(DiskFormat.RAW), clean);
        for (int number : drives.numbers().toArray()) {
            MountSpec mount = mounts.get(number);
            if (mount.readOnly()) {
                // It was only linked. Another VM may have written it earlier.
                Files.delete(copies.base(number));
                if (!Ext4Scrubber.holdsExt4(drives.base(number))) {
                    continue;
                }
                Reflinks.copy(drives.base(number), copies.base(number));
            }
            scrubDisk(manifest, copies.base(number), mount.target());
        }
        return flat;
    }

    private static void scrubDisk(Manifest manifest, Path file, String mountedAt) throws IOException {
        try {
            Ext4Scrubber.scrub(file, manifest.hasMemory() ? Ext4Scrubber.OpenFiles.KEEP : Ext4Scrubber.OpenFiles.ZERO);
        } catch (IOException e) {
            throw new IOException(
                    "deleted files cannot be removed from the disk at " + RawText.tame(mountedAt) + ": "
                            + e.getMessage(),
                    e);
        }
    }
}
