package dev.ramet.hypervisor.gvisor.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.api.storage.Storage;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;
import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.Designate;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** A sandbox's disk: a folder of the host. A snapshot has it as one pack, and a clone has a folder that fills from that. */
@Component(service = Storage.class, configurationPid = "ramet.storage.tree")
@Designate(ocd = TreeStorage.Settings.class)
@ServiceRanking(-100)
public final class TreeStorage implements Storage {
    private static final Disk.Layer FOLDER = new Disk.Layer("disk", DiskFormat.TREE);
    private static final Disk.Layer PACK = new Disk.Layer("disk.pack", DiskFormat.TREE);

    @ObjectClassDefinition(name = "Tree storage")
    public @interface Settings {
        @AttributeDefinition(description = "The size of a sandbox's writable disk, in GiB.", min = "1")
        int disk_gib() default 32;
    }

    private final Home home;
    private volatile long diskBytes;

    @Activate
    public TreeStorage(@Reference Home home, Settings settings) {
        this.home = home;
        configure(settings);
    }

    @Modified
    void configure(Settings settings) {
        diskBytes = (long) settings.disk_gib() << 30;
    }

    /** For the disk of the VM in this folder. */
    static Tree treeOf(Disk disk, Path folder) {
        return new Tree(
                folder.resolve(FOLDER.file()),
                Optional.of(PACK).filter(disk.layers()::contains).map(pack -> folder.resolve(pack.file())),
                "");
    }

    @Override
    public String name() {
        return "tree";
    }

    @Override
    public Availability availability() {
        return new Availability.Available();
    }

    @Override
    public boolean suits(Set<DiskFormat> formats) {
        return formats.contains(DiskFormat.TREE);
    }

    /** A folder has no size of its own, so core holds it to this. */
    @Override
    public long newDiskBytes() {
        return diskBytes;
    }

    @Override
    public Disk create(Path folder, Set<DiskFormat> formats) {
        try {
            Files.createDirectory(folder.resolve(FOLDER.file()));
            return new Disk(0, List.of(FOLDER));
        } catch (IOException e) {
            throw RametException.cannot("make the disk", e);
        }
    }

    @Override
    public Disk branch(Disk disk, Path snapshotFolder, Path folder, Set<DiskFormat> formats) {
        if (!disk.layers().equals(List.of(PACK))) {
            throw RametException.unsupported("the snapshot's disk is a drive, which gVisor cannot read");
        }
        try {
            Folders.linkOrCopy(snapshotFolder.resolve(PACK.file()), folder.resolve(PACK.file()));
            return new Disk(0, List.of(PACK, FOLDER));
        } catch (IOException e) {
            throw RametException.cannot("make the clone's disk", e);
        }
    }

    @Override
    public Disk capture(Disk disk, Path folder, Path snapshotFolder, @Nullable Consumer<Disk> moveOn) {
        Path pack = snapshotFolder.resolve(PACK.file());
        treeOf(disk, folder).packInto(pack, home);
        return new Disk(pack.toFile().length(), List.of(PACK));
    }
}
