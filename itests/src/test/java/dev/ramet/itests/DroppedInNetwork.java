package dev.ramet.itests;

import dev.ramet.api.Availability;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.itests.rig.TestBundles;
import java.io.IOException;
import java.nio.file.Path;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;

/** A third party's network mode, packed as a bundle by {@link #bundle}. */
public final class DroppedInNetwork implements BundleActivator, NetworkMode {
    static Path bundle(Path folder) throws IOException {
        return TestBundles.write(
                folder.resolve("dropped-in.jar"),
                TestBundles.named(
                        "example.dropped.in",
                        Constants.BUNDLE_ACTIVATOR,
                        DroppedInNetwork.class.getName(),
                        Constants.IMPORT_PACKAGE,
                        "dev.ramet.api,dev.ramet.api.network,org.osgi.framework"),
                DroppedInNetwork.class);
    }

    @Override
    public void start(BundleContext context) {
        context.registerService(NetworkMode.class, this, null);
    }

    @Override
    public void stop(BundleContext context) {}

    @Override
    public String name() {
        return "dropped-in";
    }

    @Override
    public Availability availability() {
        return new Availability.Available();
    }
}
