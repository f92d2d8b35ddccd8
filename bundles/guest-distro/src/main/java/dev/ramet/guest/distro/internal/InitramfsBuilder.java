package dev.ramet.guest.distro.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.Availability;
import dev.ramet.api.Progress;
import dev.ramet.support.GuestKit;
import dev.ramet.support.StoredFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;

/** Builds the initramfs for a kernel, again whenever the agent or BusyBox changes. */
final class InitramfsBuilder {
    record Initramfs(String digest) implements GuestCache.Product {
        Initramfs {
            requireNonNull(digest);
        }

        @Override
        public List<String> blobs() {
            return List.of(digest);
        }
    }

    /** Raise the version with any change to what {@link #build} writes, or caches keep the old layout. */
    private static final StoredFormat<Initramfs> FORMAT = StoredFormat.first("initramfs record", Initramfs.class);

    private final GuestCache cache;
    private final GuestKit kit;

    InitramfsBuilder(GuestCache cache, GuestKit kit) {
        this.cache = cache;
        this.kit = kit;
    }

    Availability availability() {
        return Files.isReadable(kit.agent())
                ? new Availability.Available()
                : new Availability.Unavailable(
                        "the guest agent " + kit.agent() + " is missing", "build or install Ramet again");
    }

    /** Returns the digest of the archive. */
    String prepare(Kernel kernel, Progress progress) throws IOException {
        String inputs =
                String.join("\n", kernel.modules().toString(), FileStamps.of(List.of(kit.agent(), kit.busybox())));
        return cache.obtain(FORMAT, inputs, progress, _ -> {
                    progress.notice("Building the initramfs for kernel " + kernel.release());
                    return new Initramfs(cache.store(build(kernel)));
                })
                .digest();
    }

    private byte[] build(Kernel kernel) throws IOException {
        NewcArchive archive = new NewcArchive();
        for (String folder : List.of("dev", "modules", "proc", "run", "sys")) {
            archive.folder(folder, 0755);
        }
        archive.folder("tmp", 01777);
        archive.characterDevice("dev/console", 5, 1);
        archive.file("init", 0755, Files.readAllBytes(kit.agent()));
        int position = 0;
        for (Kernel.CachedModule module : kernel.modules()) {
            String name = String.format(Locale.ROOT, "modules/%02d-%s.ko", position++, module.name());
            archive.file(name, 0644, Files.readAllBytes(cache.blob(module.digest())));
        }
        archive.folder("bin", 0755);
        archive.file("bin/busybox", 0755, Files.readAllBytes(kit.busybox()));
        for (String applet : kit.applets()) {
            archive.link("bin/" + applet, "busybox");
        }
        return archive.finish();
    }
}
