package dev.ramet.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.Progress;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.guest.GuestProfile;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.framework.BundleException;

/** For a {@link GuestProfile}. */
@ConsumerType
public abstract class ProfileConformance extends PluginConformance<GuestProfile> {
    protected ProfileConformance(String name) {
        super(GuestProfile.class, name);
    }

    @Test
    final void preparesTheSameFilesEachTime() throws BundleException, IOException {
        Guest guest = plugin().prepare(Progress.SILENT);
        whileStopped(() -> {});
        assertEquals(guest, plugin().prepare(Progress.SILENT));
        for (Path file : List.of(guest.kernel(), guest.initramfs())) {
            assertTrue(file.isAbsolute(), file::toString);
            assertTrue(
                    Files.getPosixFilePermissions(file).contains(PosixFilePermission.OTHERS_READ),
                    () -> "a confined VMM cannot read " + file);
        }
    }

    @Test
    final void itsGuestRunsAContainerWithADiskAndAPortAndCanBeCloned() {
        Guests guests = new Guests(platform(), VmSpec.Backends.DEFAULTS.withProfile(plugin().name()));
        Vm source = guests.start(Guests.SERVE, Guests.SMALL, Guests.WEB);
        Guests.run(source, "uname -r > /release");
        Vm clone = guests.cloneOf(guests.snapshot(source));
        assertEquals(plugin().prepare(Progress.SILENT).release(), Guests.fetch(clone, "/release"));
        assertEquals(clone.info().shortId(), Guests.run(clone, "hostname"));
    }
}
