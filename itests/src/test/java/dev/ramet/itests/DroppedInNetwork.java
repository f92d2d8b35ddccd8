package dev.ramet.itests;

import dev.ramet.api.Availability;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.network.Nic;
import dev.ramet.api.network.PublishedPort;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;

/** A third party's network mode, packed as a bundle by {@link #bundle}. */
public final class DroppedInNetwork implements BundleActivator, NetworkMode {
    static Path bundle(Path folder) throws IOException {
        Manifest manifest = new Manifest();
        Map.of(
                        "Manifest-Version",
                        "1.0",
                        Constants.BUNDLE_MANIFESTVERSION,
                        "2",
                        Constants.BUNDLE_SYMBOLICNAME,
                        "example.dropped.in",
                        Constants.BUNDLE_ACTIVATOR,
                        DroppedInNetwork.class.getName(),
                        Constants.IMPORT_PACKAGE,
                        "dev.ramet.api,dev.ramet.api.network,org.osgi.framework")
                .forEach(manifest.getMainAttributes()::putValue);
        Path jar = folder.resolve("dropped-in.jar");
        String entry = DroppedInNetwork.class.getName().replace('.', '/') + ".class";
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
                InputStream code = DroppedInNetwork.class.getResourceAsStream("/" + entry)) {
            out.putNextEntry(new JarEntry(entry));
            code.transferTo(out);
        }
        return jar;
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

    @Override
    public Optional<Nic> plan(Path folder, List<PublishedPort> ports) {
        return Optional.empty();
    }
}
