package dev.ramet.api.storage;

import dev.ramet.api.Home;
import dev.ramet.api.Plugin;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A plug-in that makes disks, chosen by {@code --storage}. It writes into the folders it is given, which are on the
 * file system of {@link Home#state}; Ramet deletes them, also after a failure.
 */
@ConsumerType
public interface Storage extends Plugin {
    /** Whether it can make a disk for a hypervisor that takes only these formats. */
    boolean suits(Set<DiskFormat> formats);

    /** The size that {@link #create} gives a disk. */
    long newDiskBytes();

    /** Makes an empty disk. It keeps to the formats; if raw is the only one, to one layer. */
    Disk create(Path folder, Set<DiskFormat> formats);

    /** Makes a clone's disk from a snapshot's, which stays unchanged and may be deleted afterwards. The formats may differ from its source's. A single raw layer may have been made by any storage. */
    Disk branch(Disk disk, Path snapshotFolder, Path folder, Set<DiskFormat> formats);

    /**
     * Puts a paused VM's disk into a snapshot's folder, in files that nothing will write again.
     *
     * @param moveOn makes the VM write to another disk from now on; null if its hypervisor cannot
     */
    Disk capture(Disk disk, Path folder, Path snapshotFolder, @Nullable Consumer<Disk> moveOn);
}
