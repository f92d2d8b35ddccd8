package dev.ramet.storage.btrfs.internal;

import dev.ramet.api.Adjustable;
import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.host.Finding;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.api.storage.EncryptedStoreMaking;
import dev.ramet.api.storage.Storage;
import dev.ramet.api.storage.StoreMaking;
import dev.ramet.linux.EmptyFileSystems;
import dev.ramet.linux.Reflinks;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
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

/** A disk is one raw file, which shares its extents with those that it came from. It works on XFS too. */
@Component(service = Storage.class, configurationPid = "ramet.storage.btrfs")
@Designate(ocd = ReflinkStorage.Settings.class)
@ServiceRanking(100)
public final class ReflinkStorage implements Storage, StoreMaking, EncryptedStoreMaking, Adjustable {
    private static final Disk.Layer LAYER = new Disk.Layer("disk-0.raw", DiskFormat.RAW);

    @ObjectClassDefinition(name = "btrfs storage")
    public @interface Settings {
        @AttributeDefinition(
                description = "The size of a new VM's writable disk, in GiB.",
                min = "1",
                max = "" + EmptyFileSystems.MAX_GIB)
        int disk_gib() default 32;
    }

    private final Path home;
    private final EmptyFileSystems empty;
    private volatile long diskBytes;
    private volatile @Nullable Boolean reflinks;

    @Activate
    public ReflinkStorage(@Reference Home home, Settings settings) {
        this.home = home.state();
        empty = new EmptyFileSystems(home.state().resolve("storage-btrfs"));
        configure(settings);
    }

    private ReflinkStorage(ReflinkStorage like, long diskBytes) {
        home = like.home;
        empty = like.empty;
        reflinks = like.reflinks;
        this.diskBytes = diskBytes;
    }

    @Modified
    void configure(Settings settings) {
        diskBytes = (long) settings.disk_gib() << 30;
    }

    @Override
    public Set<String> optionKeys() {
        return Set.of(EmptyFileSystems.SIZE_OPTION);
    }

    @Override
    public Storage adjusted(Map<String, String> options) {
        return new ReflinkStorage(this, EmptyFileSystems.bytesOf(options));
    }

    @Override
    public String name() {
        return "btrfs";
    }

    @Override
    public Availability availability() {
        try {
            Boolean known = reflinks;
            if (known == null) {
                known = Reflinks.workIn(home);
                reflinks = known;
            }
            return known
                    ? empty.availability()
                    : new Availability.Unavailable(
                            "the home's file system has no reflinks",
                            "put RAMET_HOME on btrfs or XFS; ramet setup --store DIR makes such a folder");
        } catch (IOException e) {
            return new Availability.Unavailable("reflinks cannot be tried: " + e.getMessage(), "make room in " + home);
        }
    }

    @Override
    public boolean suits(Set<DiskFormat> formats) {
        return formats.contains(DiskFormat.RAW);
    }

    @Override
    public long newDiskBytes() {
        return diskBytes;
    }

    @Override
    public Disk create(Path folder, Set<DiskFormat> formats) {
        long bytes = diskBytes;
        try {
            Reflinks.copy(empty.ofSize(bytes), folder.resolve(LAYER.file()));
            return new Disk(bytes, List.of(LAYER));
        } catch (IOException e) {
            throw RametException.cannot("create the disk", e);
        }
    }

    @Override
    public Disk branch(Disk disk, Path snapshotFolder, Path folder, Set<DiskFormat> formats) {
        return share(disk, snapshotFolder, folder, "create the clone's disk");
    }

    @Override
    public Disk capture(Disk disk, Path folder, Path snapshotFolder, @Nullable Consumer<Disk> moveOn) {
        return share(disk, folder, snapshotFolder, "save the disk");
    }

    @Override
    public Finding makeStore(Path folder, long bytes) {
        return new LoopStore(folder).make(bytes);
    }

    @Override
    public Finding makeEncryptedStore(Path folder, long bytes, Path keyFile) {
        return new LuksStore(folder).make(bytes, keyFile);
    }

    private static Disk share(Disk disk, Path from, Path to, String action) {
        try {
            Reflinks.copy(from.resolve(disk.top().file()), to.resolve(disk.top().file()));
            return disk;
        } catch (IOException e) {
            throw RametException.cannot(action, e);
        }
    }
}
