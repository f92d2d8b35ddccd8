package dev.ramet.core.internal.folder;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.guest.Guest;
import dev.ramet.core.internal.model.Drives;
import dev.ramet.support.Folders;
import dev.ramet.support.StoredFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The guest that came with an imported snapshot. Its clones boot it, so they need nothing of this host's. */
public record CarriedGuest(List<String> bootArguments, String release, String digest) {
    private static final String KERNEL = "guest.kernel";
    private static final String INITRAMFS = "guest.initramfs";
    private static final String FILE = "guest.json";
    private static final StoredFormat<CarriedGuest> FORMAT =
            StoredFormat.first("carried guest's record", CarriedGuest.class);

    public static final List<String> FILES = List.of(FILE, KERNEL, INITRAMFS);

    public CarriedGuest {
        bootArguments = List.copyOf(bootArguments);
        requireNonNull(release);
        requireNonNull(digest);
    }

    public static Optional<Guest> in(Path folder) {
        return Optional.of(folder.resolve(FILE))
                .filter(Files::exists)
                .map(FORMAT::read)
                .map(guest -> new Guest(
                        folder.resolve(KERNEL),
                        folder.resolve(INITRAMFS),
                        guest.bootArguments(),
                        guest.release(),
                        guest.digest(),
                        Optional.of(folder.resolve(Drives.SYSTEM_FILE))
                                .filter(Files::exists)
                                .orElse(null),
                        Map.of()));
    }

    public static void put(Guest guest, Path folder) throws IOException {
        Folders.linkOrCopy(guest.kernel(), folder.resolve(KERNEL));
        Folders.linkOrCopy(guest.initramfs(), folder.resolve(INITRAMFS));
        FORMAT.writeVolatile(
                folder.resolve(FILE), new CarriedGuest(guest.bootArguments(), guest.release(), guest.digest()));
    }

    /** Returns whether there was one. */
    public static boolean passOn(Path from, Path to) throws IOException {
        if (!Files.exists(from.resolve(FILE))) {
            return false;
        }
        for (String file : FILES) {
            Folders.linkOrCopy(from.resolve(file), to.resolve(file));
        }
        return true;
    }
}
