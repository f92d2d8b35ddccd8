package dev.ramet.launcher;

import java.net.URL;
import java.util.Collections;
import java.util.regex.Pattern;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;

/** Loads the classes that a VM's start needs while the AOT cache is recorded, since no VM can be started in a build. */
final class Training {
    private static final Pattern BUNDLES = Pattern.compile(
            "dev\\.ramet\\.(api|core|support|linux|topology|(vmm|memory|hypervisor|network|storage|image|guest)\\..*)");

    private Training() {}

    static void loadClasses(BundleContext context) {
        for (Bundle bundle : context.getBundles()) {
            if (BUNDLES.matcher(bundle.getSymbolicName()).matches()) {
                Collections.list(bundle.findEntries("/", "*.class", true)).forEach(entry -> load(bundle, entry));
            }
        }
    }

    private static void load(Bundle bundle, URL entry) {
        String path = entry.getPath();
        try {
            bundle.loadClass(path.substring(1, path.lastIndexOf('.')).replace('/', '.'));
        } catch (ClassNotFoundException | LinkageError e) {
            // It is of a library inside the bundle, and needs what Ramet leaves out.
        }
    }
}
