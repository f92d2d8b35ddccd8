package org.example.tarball.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.image.ImageOffer;
import dev.ramet.api.image.ImageSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** Serves {@code tarball:/PATH}, an uncompressed tar archive of a root file system, as an image of one layer. */
@Component
public final class TarballSource implements ImageSource {
    private static final String PREFIX = "tarball:";

    @Override
    public String name() {
        return "tarball";
    }

    @Override
    public Availability availability() {
        return new Availability.Available();
    }

    /** A name must mean the same from every folder, so the path is absolute. */
    @Override
    public Optional<String> claim(String reference) {
        return Optional.of(reference).filter(name -> name.startsWith(PREFIX + "/") && name.indexOf(0) < 0);
    }

    @Override
    public Optional<ImageOffer> find(String name, Caller caller) {
        Path archive = Path.of(name.substring(PREFIX.length()));
        try {
            return Files.isRegularFile(archive) ? Optional.of(TarballImage.of(archive)) : Optional.empty();
        } catch (IOException e) {
            throw RametException.cannot("read " + archive, e);
        }
    }

    /** So that an archive that has changed is noticed. */
    @Override
    public boolean isLocal() {
        return true;
    }
}
