package dev.ramet.image.builtin.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.image.ImageOffer;
import dev.ramet.api.image.ImageSource;
import dev.ramet.support.Executables;
import dev.ramet.support.HostTool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Component;

/** Serves {@code builtin/busybox}, and follows upgrades of the host's program. */
@Component
public final class BuiltinSource implements ImageSource {
    private static final String PREFIX = "builtin/";
    private static final String BUSYBOX = PREFIX + "busybox";

    private final HostTool busybox;
    private @Nullable Offer latest;

    /** @param stamp tells whether the program is still the one that has this id */
    private record Offer(HostTool busybox, Map<String, Object> stamp, String id) implements ImageOffer {
        @Override
        public Path fetch(Path scratch, Progress progress) throws IOException {
            return new BusyboxImage(busybox).writeLayout(scratch);
        }
    }

    public BuiltinSource() {
        this(new HostTool("busybox", "busybox-static"));
    }

    BuiltinSource(HostTool busybox) {
        this.busybox = busybox;
    }

    @Override
    public String name() {
        return "builtin";
    }

    @Override
    public Availability availability() {
        return busybox.availability()
                .and(() -> Executables.isStatic(busybox.path())
                        ? new Availability.Available()
                        : new Availability.Unavailable(
                                busybox.path() + " is not statically linked",
                                "sudo apt-get install " + busybox.debianPackage()));
    }

    @Override
    public Optional<String> claim(String reference) {
        return reference.startsWith(PREFIX) ? Optional.of(reference.replaceFirst(":latest$", "")) : Optional.empty();
    }

    @Override
    public synchronized Optional<ImageOffer> find(String name, Caller caller) {
        if (!name.equals(BUSYBOX)) {
            throw RametException.notFound("there is no " + name + "; the only built-in image is " + BUSYBOX);
        }
        try {
            Map<String, Object> stamp = Files.readAttributes(busybox.path(), "unix:dev,ino,size,ctime");
            if (latest == null || !latest.stamp.equals(stamp)) {
                latest = new Offer(busybox, stamp, new BusyboxImage(busybox).id());
            }
            return Optional.of(latest);
        } catch (IOException e) {
            throw RametException.cannot("make " + BUSYBOX, e);
        }
    }

    @Override
    public boolean isLocal() {
        return true;
    }
}
