package dev.ramet.storage.overlay.internal;

import dev.ramet.api.Adjustable;
import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.api.storage.LayerMerging;
import dev.ramet.api.storage.Storage;
import dev.ramet.linux.EmptyFileSystems;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Folders;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.Designate;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** A disk is an empty file system, shared by all, under qcow2 layers. Sealed layers are shared by hard link. For a hypervisor that takes only raw files, each disk is a sparse copy. */
@Component(service = Storage.class, configurationPid = "ramet.storage.overlay")
@Designate(ocd = OverlayStorage.Settings.class)
public final class OverlayStorage implements Storage, LayerMerging, Adjustable {
    /** Up to here a snapshot copies the top layer, so that a VM that is forked often keeps a short chain. */
    private static final long COPY_LIMIT_BYTES = 32L << 20;

    private static final Pattern NUMBERED = Pattern.compile("disk-([0-9]{1,9})[.]qcow2");

    @ObjectClassDefinition(name = "Overlay storage")
    public @interface Settings {
        @AttributeDefinition(
                description = "The size of a new VM's writable disk, in GiB.",
                min = "1",
                max = "" + EmptyFileSystems.MAX_GIB)
        int disk_gib() default 32;
    }

    private final EmptyFileSystems empty;
    private volatile long diskBytes;

    @Activate
    public OverlayStorage(@Reference Home home, Settings settings) {
        empty = new EmptyFileSystems(home.state().resolve("storage-overlay"));
        configure(settings);
    }

    private OverlayStorage(EmptyFileSystems empty, long diskBytes) {
        this.empty = empty;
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
        return new OverlayStorage(empty, EmptyFileSystems.bytesOf(options));
    }

    @Override
    public String name() {
        return "overlay";
    }

    @Override
    public Availability availability() {
        return empty.availability();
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
    public Disk create(Path target, Set<DiskFormat> formats) {
        long bytes = diskBytes;
        Disk.Layer base = new Disk.Layer("disk-0.raw", DiskFormat.RAW);
        try {
            Disk disk = new Disk(bytes, List.of(base));
            if (!formats.contains(DiskFormat.QCOW2)) {
                SparseFiles.copy(empty.ofSize(bytes), target.resolve(base.file()));
                return disk;
            }
            Folders.linkOrCopy(empty.ofSize(bytes), target.resolve(base.file()));
            return withNewLayer(disk, target);
        } catch (IOException e) {
            throw RametException.cannot("create the disk", e);
        }
    }

    @Override
    public Disk branch(Disk disk, Path snapshotFolder, Path target, Set<DiskFormat> formats) {
        try {
            if (!formats.contains(DiskFormat.QCOW2)) {
                return flatten(disk, snapshotFolder, target);
            }
            link(disk.layers(), snapshotFolder, target);
            return withNewLayer(disk, target);
        } catch (IOException e) {
            throw RametException.cannot("create the clone's disk", e);
        }
    }

    @Override
    public Disk capture(Disk disk, Path source, Path snapshotFolder, @Nullable Consumer<Disk> moveOn) {
        Path top = source.resolve(disk.top().file());
        try {
            if (moveOn != null && isLayered(disk) && SparseFiles.allocatedBytes(top) > COPY_LIMIT_BYTES) {
                moveOn.accept(withNewLayer(disk, source));
                link(disk.layers(), source, snapshotFolder);
            } else {
                link(disk.layers().subList(0, disk.layers().size() - 1), source, snapshotFolder);
                SparseFiles.copy(top, snapshotFolder.resolve(disk.top().file()));
            }
            return disk;
        } catch (IOException e) {
            throw RametException.cannot("save the disk", e);
        }
    }

    @Override
    public void merge(Disk disk, Path folder, int lowest) {
        List<Path> layers = disk.layers().stream()
                .skip(lowest)
                .map(layer -> folder.resolve(layer.file()))
                .toList();
        Path draft = folder.resolve("merging");
        try (Undo cleanUp = new Undo()) {
            cleanUp.add(() -> Files.deleteIfExists(draft));
            Qcow2.merge(layers, draft, disk.bytes());
            Folders.publish(draft, layers.getFirst());
        } catch (IOException e) {
            throw RametException.cannot("merge the disk's layers", e);
        }
    }

    private static Disk flatten(Disk disk, Path from, Path to) throws IOException {
        Disk.Layer base = disk.layers().getFirst();
        SparseFiles.copy(from.resolve(base.file()), to.resolve(base.file()));
        for (Disk.Layer layer : disk.layers().subList(1, disk.layers().size())) {
            Qcow2Reader.apply(from.resolve(layer.file()), to.resolve(base.file()), disk.bytes());
        }
        return new Disk(disk.bytes(), List.of(base));
    }

    private static boolean isLayered(Disk disk) {
        return disk.top().format() == DiskFormat.QCOW2;
    }

    private static void link(List<Disk.Layer> layers, Path from, Path to) throws IOException {
        for (Disk.Layer layer : layers) {
            Folders.linkOrCopy(from.resolve(layer.file()), to.resolve(layer.file()));
        }
    }

    private static Disk withNewLayer(Disk disk, Path folder) throws IOException {
        // Merging leaves gaps in the numbers.
        Matcher top = NUMBERED.matcher(disk.top().file());
        int number = top.matches()
                ? Integer.parseInt(top.group(1)) + 1
                : disk.layers().size();
        Disk.Layer layer = new Disk.Layer("disk-" + number + ".qcow2", DiskFormat.QCOW2);
        Qcow2.createEmpty(folder.resolve(layer.file()), disk.bytes());
        return new Disk(
                disk.bytes(),
                Stream.concat(disk.layers().stream(), Stream.of(layer)).toList());
    }
}
