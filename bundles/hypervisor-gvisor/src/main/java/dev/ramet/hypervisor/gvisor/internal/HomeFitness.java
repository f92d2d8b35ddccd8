package dev.ramet.hypervisor.gvisor.internal;

import dev.ramet.api.Availability;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.jspecify.annotations.Nullable;

/** A sandbox's files are the home's own, so that must allow programs to run, and keep extended attributes.  */
final class HomeFitness {
    private static final String FIX = "set RAMET_HOME to a folder on another file system, such as ext4, XFS or btrfs";

    private final Path home;
    private volatile @Nullable Availability found;

    HomeFitness(Path home) {
        this.home = home;
    }

    Availability check() {
        Availability known = found;
        if (known == null) {
            known = attempt();
            // A full disk fails the trial too.
            found = known instanceof Availability.Available ? known : null;
        }
        return known;
    }

    /** The file has one name, so that a trial clears away what a crash has left of the last. */
    private synchronized Availability attempt() {
        try (Undo cleanUp = new Undo()) {
            Path file = Files.write(home.resolve(".trial"), new byte[0]);
            cleanUp.add(() -> Files.delete(file));
            if (!Files.isExecutable(
                    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------")))) {
                return new Availability.Unavailable("the home is on a noexec mount", FIX);
            }
            Files.setAttribute(file, "user:ramet.trial", new byte[1]);
            return new Availability.Available();
        } catch (IOException | UnsupportedOperationException e) {
            return new Availability.Unavailable("the home's file system keeps no extended attributes", FIX);
        }
    }
}
