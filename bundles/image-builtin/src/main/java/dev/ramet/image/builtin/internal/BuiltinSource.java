package dev.ramet.image.builtin.internal;

import dev.ramet.api.Architecture;
import dev.ramet.api.Availability;
import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.image.ImageOffer;
import dev.ramet.api.image.ImageSource;
import dev.ramet.support.GuestKit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Serves {@code builtin/busybox}, made of the installation's program for each architecture. */
@Component
public final class BuiltinSource implements ImageSource {
    private static final String PREFIX = "builtin/";
    private static final String BUSYBOX = PREFIX + "busybox";

    private final Home home;
    private final Map<Architecture, Offer> offers = new EnumMap<>(Architecture.class);

    private record Offer(GuestKit kit, String id) implements ImageOffer {
        @Override
        public Path fetch(Path scratch, Progress progress) throws IOException {
            return new BusyboxImage(kit).writeLayout(scratch);
        }
    }

    @Activate
    public BuiltinSource(@Reference Home home) {
        this.home = home;
    }

    @Override
    public String name() {
        return "builtin";
    }

    @Override
    public Availability availability() {
        return new Availability.Available();
    }

    @Override
    public Optional<String> claim(String reference) {
        return reference.startsWith(PREFIX) ? Optional.of(reference.replaceFirst(":latest$", "")) : Optional.empty();
    }

    @Override
    public Optional<ImageOffer> find(String name, Caller caller) {
        return find(name, Architecture.HOST, caller);
    }

    @Override
    public synchronized Optional<ImageOffer> find(String name, Architecture architecture, Caller caller) {
        if (!name.equals(BUSYBOX)) {
            throw RametException.notFound("there is no " + name + "; the only built-in image is " + BUSYBOX);
        }
        return Optional.of(offers.computeIfAbsent(architecture, this::offer));
    }

    @Override
    public boolean isLocal() {
        return true;
    }

    private Offer offer(Architecture architecture) {
        GuestKit kit = new GuestKit(home, architecture);
        try {
            return new Offer(kit, new BusyboxImage(kit).id());
        } catch (IOException e) {
            throw RametException.cannot("make " + BUSYBOX, e);
        }
    }
}
