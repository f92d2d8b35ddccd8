package dev.ramet.conformance;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.launch.Framework;

/**
 * A real Ramet in the test's own JVM, with a home of its own. Register it in a static field with
 * {@code @RegisterExtension}. It comes from the installation that the property {@code ramet.installation} names, or else
 * from that of the {@code ramet} on PATH.
 */
public final class Platform implements BeforeAllCallback, AfterAllCallback, ParameterResolver {
    private final List<Class<?>> bundles;
    private final String settings;
    private @Nullable Path folder;
    private @Nullable Framework framework;

    private Platform(List<Class<?>> bundles, String settings) {
        this.bundles = bundles;
        this.settings = settings;
    }

    /** With the installation's bundles and default settings. */
    public static Platform installed() {
        return new Platform(List.of(), "");
    }

    /** Also starts the bundle that holds this class: a jar, or a folder of classes with its manifest. */
    public Platform withBundleOf(Class<?> member) {
        return new Platform(Stream.concat(bundles.stream(), Stream.of(member)).toList(), settings);
    }

    /** With this as {@code config.toml}. */
    public Platform withSettings(String toml) {
        return new Platform(bundles, toml);
    }

    /** The highest-ranked service of this type. */
    public <T> T service(Class<T> type) {
        BundleContext context = context();
        return context.getService(
                requireNonNull(context.getServiceReference(type), () -> "no " + type.getName() + " is registered"));
    }

    <T> List<T> services(Class<T> type) {
        try {
            BundleContext context = context();
            return context.getServiceReferences(type, null).stream()
                    .map(context::getService)
                    .toList();
        } catch (InvalidSyntaxException e) {
            throw new IllegalStateException("there is no filter", e);
        }
    }

    Path home() {
        return requireNonNull(folder, "register the Platform in a static field");
    }

    @Override
    public void beforeAll(ExtensionContext context) throws IOException, BundleException {
        // A name with a space and a comma finds plug-ins that paste paths into commands.
        folder = Files.createTempDirectory("ramet conformance, ");
        Files.writeString(folder.resolve("config.toml"), settings);
        Installation installation = Installation.find();
        framework = installation.newFramework(folder);
        framework.start();
        Stream<Path> own = bundles.stream()
                .map(member -> Path.of(URI.create(member.getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toString())));
        List<Bundle> installed = new ArrayList<>();
        for (Path file : Stream.concat(installation.bundles().stream(), own).toList()) {
            installed.add(context().installBundle("reference:" + file.toUri()));
        }
        for (Bundle bundle : installed) {
            bundle.start();
        }
    }

    @Override
    public void afterAll(ExtensionContext context) throws IOException, BundleException, InterruptedException {
        if (framework != null) {
            framework.stop();
            framework.waitForStop(0);
        }
        try (Stream<Path> files = Files.walk(home())) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Platform.class;
    }

    @Override
    public Platform resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return this;
    }

    private BundleContext context() {
        return requireNonNull(framework, "register the Platform in a static field")
                .getBundleContext();
    }
}
