package dev.ramet.core.internal.host;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.service.PluginInfo;
import dev.ramet.support.Folders;
import dev.ramet.support.RawText;
import dev.ramet.support.Timeouts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.Version;
import org.osgi.framework.startlevel.BundleStartLevel;
import org.osgi.framework.wiring.BundleRevision;
import org.osgi.framework.wiring.FrameworkWiring;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.runtime.ServiceComponentRuntime;
import org.osgi.service.component.runtime.dto.ComponentConfigurationDTO;

/** Explains why a jar in the plug-in folder is not at work. File Install, which starts them, only logs that. */
@Component(service = PluginFolder.class)
public final class PluginFolder {
    /** File Install looks twice a second, and waits for a file to stop changing. */
    private static final Duration SETTLING = Timeouts.seconds(3);

    private final Path folder;
    private final BundleContext context;
    private final ServiceComponentRuntime components;

    @Activate
    public PluginFolder(@Reference Home home, @Reference ServiceComponentRuntime components, BundleContext context) {
        folder = home.state().resolve("plugins");
        this.components = components;
        this.context = context;
    }

    public List<PluginInfo> faults() {
        try {
            List<PluginInfo> faults = new ArrayList<>();
            for (Path jar : Folders.list(folder)) {
                String file = String.valueOf(jar.getFileName());
                if (file.endsWith(".jar") && hasSettled(jar)) {
                    Optional<Bundle> bundle = Optional.ofNullable(
                            context.getBundle(jar.toFile().toURI().toString()));
                    (bundle.isPresent() ? fault(bundle.get()) : Optional.of(whyNotInstalled(jar)))
                            .ifPresent(reason -> faults.add(new PluginInfo(
                                    "bundle",
                                    file,
                                    bundle.map(Bundle::getSymbolicName).orElse(""),
                                    bundle.map(found -> found.getVersion().toString())
                                            .orElse(""),
                                    false,
                                    RawText.tame(reason))));
                }
            }
            return faults;
        } catch (IOException e) {
            throw RametException.cannot("list " + folder, e);
        }
    }

    private static boolean hasSettled(Path jar) {
        try {
            FileTime changed = (FileTime) Files.getAttribute(jar, "unix:ctime", LinkOption.NOFOLLOW_LINKS);
            return changed.toInstant().plus(SETTLING).isBefore(Instant.now());
        } catch (IOException deleted) {
            return false;
        }
    }

    private String whyNotInstalled(Path file) {
        try (JarFile jar = new JarFile(file.toFile())) {
            Attributes headers = Objects.requireNonNullElse(jar.getManifest(), new java.util.jar.Manifest())
                    .getMainAttributes();
            String name = headers.getValue(Constants.BUNDLE_SYMBOLICNAME);
            if (name == null) {
                return "it is not an OSGi bundle: its manifest has no Bundle-SymbolicName";
            }
            Version version = Version.parseVersion(headers.getValue(Constants.BUNDLE_VERSION));
            return Stream.of(context.getBundles())
                    .filter(other ->
                            name.split(";")[0].equals(other.getSymbolicName()) && version.equals(other.getVersion()))
                    .map(other -> "%s %s is already installed, from %s"
                            .formatted(other.getSymbolicName(), version, other.getLocation()))
                    .findFirst()
                    .orElse("it could not be installed; daemon.log says what is wrong with its manifest");
        } catch (IOException | IllegalArgumentException e) {
            return "it cannot be read as a bundle: " + e.getMessage();
        }
    }

    private Optional<String> fault(Bundle bundle) {
        if (bundle.getSymbolicName() == null) {
            return Optional.of("it is not an OSGi bundle: its manifest has no Bundle-SymbolicName");
        }
        return switch (bundle.getState()) {
            case Bundle.INSTALLED -> Optional.of(whyUnresolved(bundle));
            case Bundle.RESOLVED -> whyStopped(bundle);
            case Bundle.ACTIVE ->
                components.getComponentDescriptionDTOs(bundle).stream()
                        .flatMap(description -> components.getComponentConfigurationDTOs(description).stream())
                        .flatMap(component -> fault(component).stream())
                        .findFirst();
            default -> Optional.empty();
        };
    }

    private String whyUnresolved(Bundle bundle) {
        FrameworkWiring wiring = context.getBundle(0).adapt(FrameworkWiring.class);
        String missing = bundle.adapt(BundleRevision.class).getRequirements(null).stream()
                .filter(need -> need.getDirectives()
                        .getOrDefault("resolution", "mandatory")
                        .equals("mandatory"))
                .filter(need -> need.getDirectives()
                        .getOrDefault("effective", "resolve")
                        .equals("resolve"))
                .filter(need -> wiring.findProviders(need).isEmpty())
                .map(need -> need.getDirectives().getOrDefault("filter", need.getNamespace()))
                .collect(Collectors.joining(", "));
        return missing.isEmpty() ? "it conflicts with another bundle; see daemon.log" : "nothing provides " + missing;
    }

    /** One that is meant to run, and does not, failed to start. Trying again is the only way to learn why. */
    private static Optional<String> whyStopped(Bundle bundle) {
        if (!bundle.adapt(BundleStartLevel.class).isPersistentlyStarted()) {
            return (bundle.adapt(BundleRevision.class).getTypes() & BundleRevision.TYPE_FRAGMENT) == 0
                    ? Optional.of("it is stopped")
                    : Optional.empty();
        }
        try {
            bundle.start(Bundle.START_TRANSIENT);
            return Optional.empty();
        } catch (BundleException e) {
            return Optional.of("it fails to start: " + Objects.requireNonNullElse(e.getCause(), e));
        }
    }

    private static Optional<String> fault(ComponentConfigurationDTO component) {
        String subject = "its component " + component.description.name;
        return switch (component.state) {
            case ComponentConfigurationDTO.FAILED_ACTIVATION ->
                Optional.of(subject + " fails to start: " + rootCause(component.failure));
            case ComponentConfigurationDTO.UNSATISFIED_REFERENCE ->
                Optional.of(subject + " waits for "
                        + Stream.of(component.description.references)
                                .filter(reference -> Stream.of(component.unsatisfiedReferences)
                                        .anyMatch(unmet -> unmet.name.equals(reference.name)))
                                .map(reference -> reference.interfaceName)
                                .collect(Collectors.joining(", ")));
            default -> Optional.empty();
        };
    }

    private static String rootCause(String trace) {
        return trace.lines()
                .filter(line -> !line.startsWith("\t"))
                .reduce((_, last) -> last)
                .orElse("")
                .replaceFirst("^Caused by: ", "");
    }
}
