package dev.ramet.core.internal.host;

import dev.ramet.api.Home;
import dev.ramet.api.Plugin;
import dev.ramet.api.RametException;
import dev.ramet.support.StoredFormat;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.FrameworkUtil;

/** Remembers which bundle provided each plug-in, so that one that has gone can be named, after a restart too. */
final class Providers {
    private static final StoredFormat<Known> FORMAT = StoredFormat.first("list of plug-in bundles", Known.class);

    /** Symbolic names, by the plug-in's kind and name. */
    record Known(Map<String, String> bundles) {
        Known {
            bundles = Map.copyOf(bundles);
        }
    }

    private final Path file;
    private @Nullable Known known;

    Providers(Home home) {
        file = home.state().resolve("providers.json");
    }

    synchronized void remember(List<Choice<?>> choices) {
        Map<String, String> bundles = new HashMap<>(known().bundles());
        for (Choice<?> choice : choices) {
            for (Plugin plugin : choice.ranked().reversed()) {
                bundleOf(plugin).ifPresent(bundle -> bundles.put(choice.kind() + " " + plugin.name(), bundle));
            }
        }
        if (!bundles.equals(known().bundles())) {
            FORMAT.writeVolatile(file, new Known(bundles));
            known = new Known(bundles);
        }
    }

    static Optional<String> bundleOf(Plugin plugin) {
        return Optional.ofNullable(FrameworkUtil.getBundle(plugin.getClass())).map(Bundle::getSymbolicName);
    }

    synchronized Optional<String> bundleOf(String kind, String name) {
        return Optional.ofNullable(known().bundles().get(kind + " " + name));
    }

    private Known known() {
        if (known == null) {
            try {
                known = FORMAT.read(file);
            } catch (RametException missingOrDamaged) {
                known = new Known(Map.of());
            }
        }
        return known;
    }
}
