package dev.ramet.volume.fuse.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.RametException;
import dev.ramet.api.volume.Mount;
import dev.ramet.api.volume.Share;
import dev.ramet.api.volume.ShareSite;
import dev.ramet.api.volume.VolumeDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** The volume driver {@code fuse}. */
@Component(service = VolumeDriver.class)
@ServiceRanking(100)
public final class FuseDriver implements VolumeDriver {
    private final Watches watches = new Watches();

    @Override
    public String name() {
        return "fuse";
    }

    @Override
    public Availability availability() {
        return new Availability.Available();
    }

    @Override
    public void check(Mount mount) {
        Path source = Path.of(mount.source());
        if (!Files.isDirectory(source) && !Files.isRegularFile(source)) {
            throw new RametException(
                    source + " is neither a folder nor a plain file; a socket or device cannot be shared with a VM");
        }
        if (!Files.isReadable(source)) {
            throw new RametException("cannot share " + source + ": no permission to read it");
        }
    }

    @Override
    public Share open(ShareSite site) {
        try {
            return FuseShare.start(site, new Server(site, watches, Owners.forThisProcess()));
        } catch (IOException e) {
            throw RametException.cannot("share " + site.mount().source(), e);
        }
    }

    @Deactivate
    void close() {
        watches.close();
    }
}
