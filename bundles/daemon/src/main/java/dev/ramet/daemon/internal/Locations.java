package dev.ramet.daemon.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.Home;
import java.nio.file.Path;
import org.osgi.framework.BundleContext;

/** Where things are, from the framework properties that the launcher sets. */
record Locations(Path state, Path cache, Path installation) implements Home {
    static Locations of(BundleContext context) {
        return new Locations(
                property(context, "ramet.home"),
                property(context, "ramet.cache"),
                property(context, "ramet.installation"));
    }

    private static Path property(BundleContext context, String name) {
        return Path.of(requireNonNull(context.getProperty(name), "the framework property " + name + " is not set"));
    }

    @Override
    public Path libexec() {
        return installation.resolve("libexec");
    }
}
