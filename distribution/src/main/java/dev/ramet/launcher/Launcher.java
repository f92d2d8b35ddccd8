package dev.ramet.launcher;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkEvent;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.hooks.bundle.FindHook;
import org.osgi.framework.launch.Framework;
import org.osgi.framework.launch.FrameworkFactory;
import org.osgi.framework.wiring.FrameworkWiring;
import org.osgi.service.condition.Condition;

/** Starts Felix with the installation's bundles, and waits for it to stop. */
public final class Launcher {
    /** Ramet uses its classes; starting it would open a shell on the daemon's own streams. */
    private static final String LIBRARY_ONLY = "org.apache.felix.gogo.jline";

    private static final String FILE_INSTALL = "org.apache.felix.fileinstall";
    private static final String IN_PLACE = "reference:";

    private Launcher() {}

    public static void main(String[] arguments) throws IOException, BundleException, InterruptedException {
        // A component's constructor holds its virtual thread's carrier, and may wait for another virtual thread.
        if (Runtime.getRuntime().availableProcessors() == 1) {
            System.setProperty("jdk.virtualThreadScheduler.parallelism", "2");
        }
        Path installation = Path.of(arguments[0]);

        Framework framework = newFramework(properties(installation));
        framework.start();
        AtomicBoolean ending = new AtomicBoolean();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            ending.set(true);
            stop(framework);
        }));
        try {
            BundleContext context = framework.getBundleContext();
            context.addFrameworkListener(Launcher::report);
            context.registerService(FindHook.class, Launcher::hideBuiltIn, null);
            startBundles(context, installation.resolve("bundles"), _ -> true);
            if (Boolean.getBoolean("ramet.training")) {
                Training.loadClasses(context);
            }
            context.registerService(
                    Condition.class,
                    Condition.INSTANCE,
                    FrameworkUtil.asDictionary(Map.of(Condition.CONDITION_ID, "ramet.started")));
        } catch (BundleException | IOException | RuntimeException e) {
            // A service that takes its place may end it at any moment.
            if (!ending.get()) {
                System.getLogger("launcher").log(Level.ERROR, "the daemon cannot start", e);
            }
            System.exit(1);
        }
        framework.waitForStop(0);
        System.exit(0);
    }

    static Framework newFramework(Map<String, String> properties) {
        return ServiceLoader.load(FrameworkFactory.class)
                .findFirst()
                .orElseThrow()
                .newFramework(properties);
    }

    private static Map<String, String> properties(Path installation) throws IOException {
        Path home = Path.of(requireNonNull(System.getenv("RAMET_HOME")));
        return Map.ofEntries(
                Map.entry("ramet.home", home.toString()),
                Map.entry("ramet.cache", requireNonNull(System.getenv("RAMET_CACHE"))),
                Map.entry("ramet.installation", installation.toString()),

                // Handing such small jobs to other threads takes longer than doing them.
                Map.entry("felix.resolver.parallelism", "1"),
                Map.entry(Constants.FRAMEWORK_STORAGE, home.resolve("felix").toString()),
                Map.entry(Constants.FRAMEWORK_STORAGE_CLEAN, Constants.FRAMEWORK_STORAGE_CLEAN_ONFIRSTINIT),
                // Relative to the home, the working directory, since File Install splits this value at commas.
                Map.entry(
                        "felix.fileinstall.dir",
                        home.relativize(Files.createDirectories(home.resolve("plugins")))
                                .toString()),
                Map.entry(
                        "felix.fileinstall.tmpdir",
                        home.resolve("felix/plugins").toString()),
                Map.entry("felix.fileinstall.filter", ".*\\.jar"),
                Map.entry("felix.fileinstall.poll", "500"),
                Map.entry("felix.fileinstall.noInitialDelay", "true"));
    }

    static void startBundles(BundleContext context, Path folder, Predicate<String> names)
            throws IOException, BundleException {
        List<Bundle> bundles = new ArrayList<>();
        try (Stream<Path> jars = Files.list(folder)) {
            for (Path jar : jars.filter(jar -> names.test(String.valueOf(jar.getFileName())))
                    .sorted()
                    .toList()) {
                bundles.add(context.installBundle(IN_PLACE + jar.toUri()));
            }
        }
        // One by one, the resolver would work out the same class spaces again and again.
        context.getBundle(0).adapt(FrameworkWiring.class).resolveBundles(bundles);
        bundles.sort(Comparator.comparingInt(Launcher::stage));
        for (Bundle bundle : bundles) {
            if (!bundle.getSymbolicName().equals(LIBRARY_ONLY)) {
                bundle.start(Bundle.START_TRANSIENT);
            }
        }
    }

    /** Any order works, but with core last the VMs are adopted with their backends already there. */
    private static int stage(Bundle bundle) {
        return switch (bundle.getSymbolicName()) {
            case "dev.ramet.core" -> 3;
            case FILE_INSTALL -> 2;
            case String name -> name.startsWith("dev.ramet.") ? 1 : 0;
        };
    }

    /** File Install takes over a bundle whose twin is dropped in, and would uninstall it once that is deleted. */
    private static void hideBuiltIn(BundleContext asker, Collection<Bundle> found) {
        if (FILE_INSTALL.equals(asker.getBundle().getSymbolicName())) {
            found.removeIf(bundle -> bundle.getLocation().startsWith(IN_PLACE));
        }
    }

    private static void report(FrameworkEvent event) {
        if (event.getType() == FrameworkEvent.ERROR) {
            System.getLogger("launcher").log(Level.ERROR, "in " + event.getBundle(), event.getThrowable());
        }
    }

    private static void stop(Framework framework) {
        try {
            framework.stop();
            framework.waitForStop(Duration.ofSeconds(30).toMillis());
        } catch (BundleException | InterruptedException e) {
            System.getLogger("launcher").log(Level.ERROR, "the daemon did not stop in order", e);
        }
    }
}
