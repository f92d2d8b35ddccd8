package dev.ramet.volume.fuse.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.volume.Mount;
import dev.ramet.api.volume.Share;
import dev.ramet.api.volume.ShareCapturing;
import dev.ramet.api.volume.ShareSite;
import dev.ramet.api.volume.VolumeDriver;
import dev.ramet.support.Undo;
import dev.ramet.volume.fuse.internal.view.TreeWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** The volume driver {@code fuse}. */
@Component(service = VolumeDriver.class)
@ServiceRanking(100)
public final class FuseDriver implements ShareCapturing {
    private final Watches watches = new Watches();
    private final Views views = new Views();
    private final Path home;

    @Activate
    public FuseDriver(@Reference Home home) {
        this.home = home.state();
    }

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
            throw RametException.invalid(
                    source + " is neither a folder nor a plain file; a socket or device cannot be shared with a VM");
        }
        if (!Files.isReadable(source)) {
            throw RametException.invalid("cannot share " + source + ": no permission to read it");
        }
    }

    @Override
    public Share open(ShareSite site) {
        try {
            Optional<ShareSite.View> view = site.view();
            Backing backing =
                    view.isPresent() ? ViewBacking.open(views, view.get()) : onHost(site.mount(), site.folder());
            return FuseShare.start(site, new Server(site, backing));
        } catch (IOException e) {
            throw RametException.cannot("share " + site.mount().source(), e);
        }
    }

    @Override
    public ShareCapturing.Capture begin(Map<String, Share> shares, Path target) throws IOException {
        Map<String, FuseShare> own = new TreeMap<>();
        for (Map.Entry<String, Share> share : shares.entrySet()) {
            if (!(share.getValue() instanceof FuseShare served)) {
                throw new IOException("the volume plug-in was replaced meanwhile");
            }
            own.put(share.getKey(), served);
        }
        return new ShareCapture(own, target, home);
    }

    @Override
    public void capture(Map<String, Mount> mounts, Path target) throws IOException {
        try (Undo afterwards = new Undo()) {
            Map<String, Backing> backings = new TreeMap<>();
            for (Map.Entry<String, Mount> mount : mounts.entrySet()) {
                Backing backing = onHost(mount.getValue(), target);
                afterwards.add(backing);
                backings.put(mount.getKey(), backing);
            }
            ShareCapture.atOnce(backings, target, home);
        }
    }

    @Override
    public void copy(Path from, Path to) throws IOException {
        TreeWriter.copy(from, to);
    }

    @Deactivate
    void close() {
        watches.close();
    }

    private Backing onHost(Mount mount, Path own) throws IOException {
        return HostBacking.open(Path.of(mount.source()), own, Owners.forThisProcess(), watches);
    }
}
