package dev.ramet.hypervisor.gvisor.internal;

import dev.ramet.api.Architecture;
import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.oci.tar.Metadata;
import dev.ramet.oci.tar.TarEntry;
import dev.ramet.support.Digests;
import dev.ramet.support.GuestKit;
import dev.ramet.support.Mutex;
import dev.ramet.vmm.VmmProgram;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a sandbox boots from, in place of an initramfs: the agent, and BusyBox for {@code exec --vm}. */
final class RootImage {

    private record Made(String stamp, Guest guest) {}

    private final Home home;
    private final Mutex making = new Mutex();
    private volatile @Nullable Made made;

    RootImage(Home home) {
        this.home = home;
    }

    Guest guest() {
        GuestKit kit = new GuestKit(home, Architecture.HOST);
        String stamp = VmmProgram.fingerprint(kit.agent()) + VmmProgram.fingerprint(kit.busybox());
        return making.get(() -> {
            Made known = made;
            if (known == null
                    || !known.stamp().equals(stamp)
                    || !Files.exists(known.guest().initramfs())) {
                known = new Made(stamp, make(kit));
                made = known;
            }
            return known.guest();
        });
    }

    /** It takes a few milliseconds, so each daemon makes its own. A VM has a hard link to the one that it booted from. */
    private Guest make(GuestKit kit) {
        Path file = home.state().resolve(Sandbox.ROOT_FILE);
        Path draft = file.resolveSibling(Sandbox.ROOT_FILE + ".part");
        try {
            Files.deleteIfExists(draft);
            try (ErofsWriter writer = new ErofsWriter(draft)) {
                addProgram(writer, "init", kit.agent());
                writer.add(new TarEntry("bin", Metadata.folder(0755)), InputStream.nullInputStream());
                addProgram(writer, "bin/busybox", kit.busybox());
                for (String applet : kit.applets()) {
                    writer.add(
                            new TarEntry("bin/" + applet, Metadata.folder(0).asHardLinkTo("bin/busybox")),
                            InputStream.nullInputStream());
                }
                writer.finish();
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            return new Guest(file, file, List.of(), "as gVisor presents it", Digests.of(file), null, Map.of());
        } catch (IOException e) {
            throw RametException.cannot("make the sandbox's root", e);
        }
    }

    private static void addProgram(ErofsWriter writer, String name, Path program) throws IOException {
        try (InputStream content = Files.newInputStream(program)) {
            writer.add(new TarEntry(name, Metadata.file(0755, Files.size(program))), content);
        }
    }
}
