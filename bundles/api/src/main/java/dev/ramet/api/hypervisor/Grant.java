package dev.ramet.api.hypervisor;

import dev.ramet.api.guest.Guest;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * A file or folder that a confined VMM can see, under the name that it has outside. The VMM may run as another user:
 * Ramet opens files in the VM's folder to that user, and others must be readable by all.
 *
 * @param path absolute, or relative to the VM's folder; a symbolic link stands for its target
 */
public record Grant(Path path, Access access) {
    /** What the VMM may do with it. */
    public enum Access {
        READ,
        WRITE,
        /** Open it as a character device. */
        DEVICE
    }

    public static Grant read(Path path) {
        return new Grant(path, Access.READ);
    }

    public static Grant read(String path) {
        return read(Path.of(path));
    }

    /** The image, and the layers of the disk and of each further drive. Only a top layer can be written. */
    public static List<Grant> drives(MachineSpec spec) {
        return spec.allDrives().stream().flatMap(Grant::layersOf).toList();
    }

    private static Stream<Grant> layersOf(Drive drive) {
        return drive.disk().layers().stream()
                .map(layer -> new Grant(
                        Path.of(layer.file()),
                        !drive.readOnly() && layer.equals(drive.disk().top()) ? Access.WRITE : Access.READ));
    }

    public static List<Grant> bootFiles(Guest guest) {
        return List.of(read(guest.kernel()), read(guest.initramfs()));
    }
}
