package dev.ramet.core.internal.volume;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.volume.VolumeInfo;
import dev.ramet.linux.Ext4Images;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Folders;
import dev.ramet.support.PassedOver;
import dev.ramet.support.StoredFormat;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.metatype.annotations.Designate;

/** The named volumes on disk. Each is a folder with a record and an ext4 image, which appears and goes by one rename. */
@Component(service = VolumeStore.class, configurationPid = "ramet.volume")
@Designate(ocd = VolumeSettings.class)
public final class VolumeStore {
    private static final String DISK_FILE = "disk.raw";
    private static final String RECORD_FILE = "volume.json";
    private static final StoredFormat<Stored> FORMAT = new StoredFormat<>("volume's record", Stored.class, 1);
    private static final Pattern NAME = Pattern.compile("[a-zA-Z0-9][a-zA-Z0-9_.-]{0,127}");
    private static final long MIN_BYTES = 16L << 20;

    record Stored(Instant created) {}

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

    long defaultBytes() {
        return defaultBytes;
    }

    static void requireValid(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new RametException(
                    "\"" + name
                            + "\" is not a volume's name, which has up to 128 letters, digits and _.- and starts with a letter or digit; a path starts with / or .");
        }
    }

    boolean exists(String name) {
        return NAME.matcher(name).matches() && Files.isDirectory(root.resolve(name));
    }

    Path diskOf(String name) {
        return root.resolve(name).resolve(DISK_FILE);
    }

    /** Returns false if there is one of that name. Its files go into {@code data}; {@code fresh} has the agent fill it. */
    synchronized boolean create(String name, long bytes) {
        requireValid(name);
        if (bytes < MIN_BYTES || bytes > Drives.PLACEHOLDER_BYTES) {
            throw new RametException("a volume has from 16 MiB to 1 TiB");
        }
        if (exists(name)) {
            return false;
        }
        try (Undo cleanUp = new Undo()) {
            cleanUp.add(() -> Folders.delete(scratch));
            Path content = Files.createDirectories(scratch.resolve("content"));
            Files.setPosixFilePermissions(
                    Files.createDirectory(content.resolve("data")), PosixFilePermissions.fromString("rwxr-xr-x"));
            Files.createFile(content.resolve("fresh"));
            Path draft = Files.createDirectory(scratch.resolve("draft"));
            Ext4Images.make(
                    draft.resolve(DISK_FILE),
                    bytes / SparseFiles.PAGE_BYTES * SparseFiles.PAGE_BYTES,
                    "-d",
                    content.toString());
            FORMAT.writeVolatile(draft.resolve(RECORD_FILE), new Stored(Instant.now()));
            Folders.publish(draft, root.resolve(name));
            return true;
        } catch (IOException e) {
            throw RametException.cannot("create the volume " + name, e);
        }
    }

    synchronized VolumeInfo describe(String name, List<String> vms) {
        if (!exists(name)) {
            throw new RametException("no volume has the name \"" + name + "\"; \"ramet volume ls\" lists them");
        }
        try {
            Instant created =
                    FORMAT.read(root.resolve(name).resolve(RECORD_FILE)).created();
            return new VolumeInfo(
                    name, created, Files.size(diskOf(name)), SparseFiles.allocatedBytes(diskOf(name)), vms);
        } catch (IOException e) {
            throw RametException.cannot("read the volume " + name, e);
        }
    }

    Optional<VolumeInfo> describeIfWhole(String name, List<String> vms) {
        return PassedOver.read(root.resolve(name), "run \"ramet volume rm " + name + "\"", () -> describe(name, vms));
    }

    List<String> names() {
        try {
            return Folders.list(root).stream()
                    .map(folder -> String.valueOf(folder.getFileName()))
                    .filter(this::exists)
                    .toList();
        } catch (IOException e) {
            throw RametException.cannot("list the volumes", e);
        }
    }

    synchronized void remove(String name) {
        try {
            Files.move(root.resolve(name), scratch, StandardCopyOption.ATOMIC_MOVE);
            Folders.delete(scratch);
        } catch (IOException e) {
            throw RametException.cannot("remove the volume " + name, e);
        }
    }
}
