package dev.ramet.core.internal.model;

import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Drive;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.api.storage.Storage;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.linux.Reflinks;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The further drives of a VM or a snapshot, as they lie in its folder. Layer K of the drive for mount N is
 * {@code drive-N-K.FORMAT}. For a disk or volume that the VM writes in place, that is a symbolic link.
 */
public record Drives(Path folder, List<MountSpec> mounts) {
    /** The guest's system, if it has one. It comes before the other drives. */
    public static final String SYSTEM_FILE = "system.squashfs";

    /** The driver disk of a VM that can take GPUs. It takes the place of a system. */
    public static final String DRIVER_FILE = "driver.squashfs";

    public static final String DRIVER_DEVICE = "/dev/vdc";

    /** Larger than any image. A guest remembers a drive's size, and so can read a smaller one that takes its place. */
    public static final long PLACEHOLDER_BYTES = 1L << 40;

    public static final int MAX_COUNT = 12;
    private static final String PREFIX = "drive-";

    public static boolean isDrive(MountSpec mount) {
        return mount.asShare().isEmpty() && !(mount instanceof MountSpec.Tmpfs);
    }

    public static boolean isLayer(String file) {
        return file.startsWith(PREFIX);
    }

    /** In the order in which the guest finds them. */
    public List<Drive> all() {
        Stream<Drive> fixed =
                unwritten().map(file -> new Drive(disk(List.of(new Disk.Layer(file, DiskFormat.RAW))), true));
        return Stream.concat(fixed, numbers().mapToObj(this::drive)).toList();
    }

    public boolean hasSystem() {
        return Files.exists(folder.resolve(SYSTEM_FILE));
    }

    public void placeFixed(Guest guest, @Nullable Path driver) {
        Path own = folder.resolve(SYSTEM_FILE);
        try {
            if (guest.system() != null && !guest.system().equals(own)) {
                Folders.linkOrCopy(guest.system(), own);
            }
            if (driver != null) {
                Folders.linkOrCopy(driver, folder.resolve(DRIVER_FILE));
            }
        } catch (IOException e) {
            throw RametException.cannot("link the guest's system or driver", e);
        }
    }

    /** The file that holds the file system's first blocks. */
    public Path base(int number) {
        return folder.resolve(layer(number, 0, DiskFormat.RAW).file());
    }

    /** The guest's name for it. The image and the disk are vda and vdb. */
    public String device(int number) {
        return "/dev/vd"
                + letter(unwritten().count()
                        + numbers().filter(other -> other < number).count());
    }

    /** The last letter of the guest's name for the drive of the image's second tier. */
    public char secondTierLetter() {
        return letter(fixedFiles().count());
    }

    private static char letter(long drivesBefore) {
        return (char) ('c' + drivesBefore);
    }

    /** The drives that come before those of the mounts. */
    private Stream<String> unwritten() {
        return Stream.concat(fixedFiles(), new ImageFiles(folder).upper().stream());
    }

    public IntStream numbers() {
        return IntStream.range(0, mounts.size()).filter(number -> isDrive(mounts.get(number)));
    }

    /** What a VM's folder can lack: the target of a link. */
    public void requirePresent() {
        numbers().filter(number -> !Files.exists(base(number))).findFirst().ifPresent(number -> {
            throw RametException.conflict("the disk " + mounts.get(number).source() + " no longer exists");
        });
    }

    /** The files of those drives that a snapshot may be given before its VM is paused, or else of the others. */
    public void capture(boolean readOnly, Storage storage, Path snapshot) throws IOException {
        for (int number : numbers()
                .filter(each -> mounts.get(each).readOnly() == readOnly)
                .toArray()) {
            Path copy = new Drives(snapshot, mounts).base(number);
            if (!readOnly) {
                storage.capture(drive(number).disk(), folder, snapshot, null);
            } else if (Files.isSymbolicLink(base(number))) {
                Reflinks.copy(base(number), copy);
            } else {
                Folders.linkOrCopy(base(number), copy);
            }
        }
    }

    /** Gives a clone's folder the drives of this snapshot. */
    public void branch(Storage storage, Set<DiskFormat> formats, Path clone) throws IOException {
        for (int number : numbers().toArray()) {
            Path own = new Drives(clone, mounts).base(number);
            // Only a VM that starts from a startup snapshot has drives already. Its guest has cached blocks of the
            // snapshot's.
            if (mounts.get(number) instanceof MountSpec.PackedFolder) {
                Files.deleteIfExists(own);
            }
            if (mounts.get(number).readOnly()) {
                if (!Files.isSymbolicLink(own)) {
                    Folders.linkOrCopy(base(number), own);
                }
                continue;
            }
            if (mounts.get(number).makesVolume() && Files.isSymbolicLink(own)) {
                // A VM that starts from a startup snapshot has a new volume, which must get the snapshot's files.
                Path copy = clone.resolve("volume-copy");
                Reflinks.copy(base(number), copy);
                Files.move(copy, own.toRealPath(), StandardCopyOption.ATOMIC_MOVE);
                continue;
            }
            // A storage names its layers as if they were the VM's only disk.
            Path scratch = Files.createDirectory(clone.resolve("branching"));
            List<Disk.Layer> layers = storage.branch(drive(number).disk(), folder, scratch, formats)
                    .layers();
            for (int index = 0; index < layers.size(); index++) {
                Disk.Layer made = layers.get(index);
                Files.move(
                        scratch.resolve(made.file()),
                        clone.resolve(layer(number, index, made.format()).file()));
            }
            Folders.delete(scratch);
        }
    }

    public void passOnFixed(Path target) throws IOException {
        for (String file : fixedFiles().toList()) {
            Folders.linkOrCopy(folder.resolve(file), target.resolve(file));
        }
    }

    private Stream<String> fixedFiles() {
        return Stream.of(SYSTEM_FILE, DRIVER_FILE).filter(file -> Files.exists(folder.resolve(file)));
    }

    private Drive drive(int number) {
        Stream<Disk.Layer> upper = IntStream.iterate(1, index -> index + 1)
                .mapToObj(index -> layer(number, index, DiskFormat.QCOW2))
                .takeWhile(layer -> Files.exists(folder.resolve(layer.file())));
        return new Drive(
                disk(Stream.concat(Stream.of(layer(number, 0, DiskFormat.RAW)), upper)
                        .toList()),
                mounts.get(number).readOnly());
    }

    /** The size is zero once the user has deleted the file, which a running VM does not notice. */
    private Disk disk(List<Disk.Layer> layers) {
        return new Disk(folder.resolve(layers.getFirst().file()).toFile().length(), layers);
    }

    private static Disk.Layer layer(int number, int index, DiskFormat format) {
        return new Disk.Layer(
                PREFIX + number + "-" + index + "." + format.name().toLowerCase(Locale.ROOT), format);
    }
}
