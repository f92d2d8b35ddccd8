package dev.ramet.core.internal.volume;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.service.VolumeInfo;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.core.internal.model.Drives;
import dev.ramet.core.internal.model.Names;
import dev.ramet.linux.DiskUsage;
import dev.ramet.linux.Ext4Images;
import dev.ramet.linux.Reflinks;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Folders;
import dev.ramet.support.PassedOver;
import dev.ramet.support.StoredFormat;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.metatype.annotations.Designate;

/** The volumes on disk. Each is a folder, which appears and goes by one rename, with a record and an ext4 image or a folder of files. */
@Component(service = VolumeStore.class, configurationPid = "ramet.volume")
@Designate(ocd = VolumeSettings.class)
public final class VolumeStore {
    private static final String DISK_FILE = "disk.raw";
    private static final String SHARED_FOLDER = "files";
    /** Beside a folder that one VM at a time may use, as it would a disk. A sandbox then caches its files. */
    private static final String EXCLUSIVE = "exclusive";

    private static final String UNFILLED = "fresh";
    private static final String RECORD_FILE = "volume.json";
    private static final StoredFormat<Stored> FORMAT =
            new StoredFormat<>("volume's record", Stored.class, false, List.of(first -> first.putObject("labels")));

    private static final long MIN_BYTES = 16L << 20;

    /** @param folderBytes the size of a volume that is a folder; zero for the default */
    record Stored(Instant created, boolean anonymous, Map<String, String> labels, long folderBytes) {}

    private final Path root;
    private final Path scratch;
    private volatile long defaultBytes;

    @Activate
    public VolumeStore(@Reference Home home, VolumeSettings settings) throws IOException {
        root = home.state().resolve("volumes");
        scratch = root.resolve(".scratch");
        Folders.delete(scratch);
        configure(settings);
    }

    @Modified
    void configure(VolumeSettings settings) {
        defaultBytes = (long) settings.size_gib() << 30;
    }

    public long defaultBytes() {
        return defaultBytes;
    }

    public static void requireValid(String name) {
        if (!Names.isValid(name)) {
            throw RametException.invalid(
                    "\"" + name
                            + "\" is not a volume's name, which has up to 128 letters, digits and _.- and starts with a letter or digit; a path starts with / or .");
        }
    }

    public boolean exists(String name) {
        return Names.isValid(name) && Files.isDirectory(root.resolve(name));
    }

    public Path diskOf(String name) {
        return root.resolve(name).resolve(DISK_FILE);
    }

    /** Empty for a disk. The folder has the same content as a disk's root. */
    public Optional<Path> folderOf(String name) {
        return Optional.of(name)
                .filter(this::exists)
                .map(_ -> root.resolve(name).resolve(SHARED_FOLDER))
                .filter(Files::isDirectory);
    }

    public boolean isShared(String name) {
        return folderOf(name).filter(folder -> !isExclusive(folder)).isPresent();
    }

    static boolean isExclusive(MountSpec mount) {
        return mount instanceof MountSpec.Volume volume
                && !volume.folder().isEmpty()
                && isExclusive(Path.of(volume.folder()));
    }

    private static boolean isExclusive(Path folder) {
        return Files.exists(folder.resolveSibling(EXCLUSIVE));
    }

    /** Whether it is a disk that may hold files. */
    public boolean isUsedDisk(String name) {
        return exists(name) && folderOf(name).isEmpty() && !isUnused(name);
    }

    /** Turns a disk that no VM has written into a folder. */
    public void makeExclusiveFolder(String name) {
        try {
            Files.write(root.resolve(name).resolve(EXCLUSIVE), new byte[0]);
            turnIntoFolder(name, _ -> {});
        } catch (IOException e) {
            throw RametException.cannot("prepare the volume " + name, e);
        }
    }

    /**
     * Turns a volume that no VM is using into a shared one.
     *
     * @param copy brings the disk's files into the folder that it is given, and is not called if no VM has written any
     */
    public void share(String name, Consumer<Path> copy) {
        try {
            Files.deleteIfExists(root.resolve(name).resolve(EXCLUSIVE));
            if (folderOf(name).isEmpty()) {
                turnIntoFolder(name, copy);
            }
        } catch (IOException e) {
            throw RametException.cannot("share the volume " + name, e);
        }
    }

    private void turnIntoFolder(String name, Consumer<Path> copy) throws IOException {
        Path draft = root.resolve(name).resolve(SHARED_FOLDER + ".part");
        try (Undo cleanUp = new Undo()) {
            cleanUp.add(() -> Folders.delete(draft));
            Folders.delete(draft);
            layOut(draft);
            if (!isUnused(name)) {
                copy.accept(draft);
                Files.deleteIfExists(draft.resolve(UNFILLED));
                for (Path file : Folders.walk(draft)) {
                    Folders.sync(file);
                }
            }
            long bytes = Files.size(diskOf(name));
            if (bytes != defaultBytes) {
                Stored old = FORMAT.read(draft.resolveSibling(RECORD_FILE));
                FORMAT.write(
                        draft.resolveSibling(RECORD_FILE),
                        new Stored(old.created(), old.anonymous(), old.labels(), bytes));
            }
            Folders.publish(draft, draft.resolveSibling(SHARED_FOLDER));
            Files.delete(diskOf(name));
        }
    }

    /** Returns false if there is one of that name. */
    public synchronized boolean create(String name, long bytes) {
        requireValid(name);
        if (bytes < MIN_BYTES || bytes > Drives.PLACEHOLDER_BYTES) {
            throw RametException.invalid("a volume has from 16 MiB to 1 TiB");
        }
        if (exists(name)) {
            return false;
        }
        try (Undo cleanUp = new Undo()) {
            cleanUp.add(() -> Folders.delete(scratch));
            Path draft = Files.createDirectories(scratch.resolve("draft"));
            format(draft.resolve(DISK_FILE), bytes);
            FORMAT.writeVolatile(draft.resolve(RECORD_FILE), new Stored(Instant.now(), false, Map.of(), 0));
            Folders.publish(draft, root.resolve(name));
            return true;
        } catch (IOException e) {
            throw RametException.cannot("create the volume " + name, e);
        }
    }

    /** Makes the file of a new volume by copying an empty one, which is much quicker than formatting it. */
    void copyBlank(Path file) throws IOException {
        Reflinks.copy(blank(), file);
    }

    private synchronized Path blank() throws IOException {
        Path blank = root.resolve(".blank-v1-" + defaultBytes + ".raw");
        if (!Files.exists(blank)) {
            try (Undo cleanUp = new Undo()) {
                cleanUp.add(() -> Folders.delete(scratch));
                format(Files.createDirectories(scratch).resolve(DISK_FILE), defaultBytes);
                Folders.publish(scratch.resolve(DISK_FILE), blank);
            }
        }
        return blank;
    }

    private void format(Path file, long bytes) throws IOException {
        Ext4Images.make(
                file,
                bytes / SparseFiles.PAGE_BYTES * SparseFiles.PAGE_BYTES,
                "-d",
                layOut(scratch.resolve("content")).toString());
    }

    /** A volume's files go into {@code data}, and the mark beside that has the agent fill it. */
    public static Path layOut(Path content) throws IOException {
        Files.setPosixFilePermissions(
                Files.createDirectories(content.resolve("data")), PosixFilePermissions.fromString("rwxr-xr-x"));
        Files.createFile(content.resolve(UNFILLED));
        return content;
    }

    /** Makes a volume of a VM's drive, which may be in use, and leaves a link in its place. It may be repeated. */
    public synchronized void adoptAnonymous(String name, Path drive) {
        if (Files.isSymbolicLink(drive)) {
            return;
        }
        try {
            if (!exists(name)) {
                Folders.delete(scratch);
                Files.createLink(Files.createDirectories(scratch).resolve(DISK_FILE), drive);
                FORMAT.writeVolatile(scratch.resolve(RECORD_FILE), new Stored(Instant.now(), true, Map.of(), 0));
                Files.move(scratch, root.resolve(name), StandardCopyOption.ATOMIC_MOVE);
            }
            Files.createSymbolicLink(scratch, linkTo(name, drive));
            Files.move(scratch, drive, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw RametException.cannot("create the volume " + name, e);
        }
    }

    /** What a symbolic link at that place holds. It is relative, so that a home can be moved. */
    Path linkTo(String name, Path place) {
        return requireNonNull(place.getParent()).relativize(diskOf(name));
    }

    /** Whether no VM has ever had it writable. */
    boolean isUnused(String name) {
        return folderOf(name)
                .map(folder -> Files.exists(folder.resolve(UNFILLED)))
                .orElseGet(() -> !DiskImages.wasWritten(diskOf(name)));
    }

    public void sync(String name) {
        try {
            for (Path path : List.of(
                    folderOf(name).orElse(diskOf(name)),
                    root.resolve(name).resolve(RECORD_FILE),
                    root.resolve(name),
                    root)) {
                Folders.sync(path);
            }
        } catch (IOException e) {
            throw RametException.cannot("write the volume " + name, e);
        }
    }

    private void requireExists(String name) {
        if (!exists(name)) {
            throw RametException.notFound("no volume has the name \"" + name + "\"; \"ramet volume ls\" lists them");
        }
    }

    public synchronized VolumeInfo describe(String name, List<String> vms) {
        requireExists(name);
        try {
            Stored stored = FORMAT.read(root.resolve(name).resolve(RECORD_FILE));
            Optional<Path> folder = folderOf(name);
            List<Path> files = folder.isPresent() ? Folders.walk(folder.get()) : List.of(diskOf(name));
            Instant modified = Instant.MIN;
            for (Path file : files) {
                try {
                    modified = Collections.max(List.of(
                            modified,
                            Files.getLastModifiedTime(file, LinkOption.NOFOLLOW_LINKS)
                                    .toInstant()));
                } catch (NoSuchFileException e) {
                    if (folder.isEmpty()) {
                        throw e;
                    }
                }
            }
            return new VolumeInfo(
                    name,
                    stored.created(),
                    modified,
                    sizeOf(name, stored),
                    DiskUsage.of(folder.orElseGet(() -> diskOf(name))),
                    stored.anonymous(),
                    isShared(name),
                    stored.labels(),
                    vms);
        } catch (IOException e) {
            throw RametException.cannot("read the volume " + name, e);
        }
    }

    public long sizeOf(String name) throws IOException {
        return sizeOf(name, FORMAT.read(root.resolve(name).resolve(RECORD_FILE)));
    }

    private long sizeOf(String name, Stored stored) throws IOException {
        if (folderOf(name).isEmpty()) {
            return Files.size(diskOf(name));
        }
        return stored.folderBytes() == 0 ? defaultBytes : stored.folderBytes();
    }

    public Map<String, String> labels(String name) {
        requireExists(name);
        return FORMAT.read(root.resolve(name).resolve(RECORD_FILE)).labels();
    }

    public synchronized void setLabels(String name, Map<String, String> labels) {
        requireExists(name);
        Stored old = FORMAT.read(root.resolve(name).resolve(RECORD_FILE));
        if (!old.labels().equals(labels)) {
            FORMAT.write(
                    root.resolve(name).resolve(RECORD_FILE),
                    new Stored(old.created(), old.anonymous(), labels, old.folderBytes()));
        }
    }

    public Optional<VolumeInfo> describeIfWhole(String name, List<String> vms) {
        return PassedOver.read(root.resolve(name), "run \"ramet volume rm " + name + "\"", () -> describe(name, vms));
    }

    public List<String> names() {
        try {
            return Folders.list(root).stream()
                    .map(folder -> String.valueOf(folder.getFileName()))
                    .filter(this::exists)
                    .toList();
        } catch (IOException e) {
            throw RametException.cannot("list the volumes", e);
        }
    }

    public synchronized void remove(String name) {
        try {
            Files.move(root.resolve(name), scratch, StandardCopyOption.ATOMIC_MOVE);
            Folders.delete(scratch);
        } catch (IOException e) {
            throw RametException.cannot("remove the volume " + name, e);
        }
    }
}
