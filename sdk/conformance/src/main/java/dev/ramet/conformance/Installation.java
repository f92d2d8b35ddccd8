package dev.ramet.conformance;

import dev.ramet.api.Plugin;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.osgi.framework.Constants;
import org.osgi.framework.launch.Framework;
import org.osgi.framework.launch.FrameworkFactory;

/** The files of an installed Ramet. */
record Installation(Path root) {
    /** The tests bring the API themselves, and need neither a shell nor a plug-in folder. */
    private static final Pattern LEFT_OUT =
            Pattern.compile("(api-|shell-commands-|org\\.apache\\.felix\\.(gogo|fileinstall)).*");

    static Installation find() throws IOException {
        String named = System.getProperty("ramet.installation", "");
        if (!named.isEmpty()) {
            return new Installation(Path.of(named).toRealPath());
        }
        for (String folder :
                Objects.requireNonNullElse(System.getenv("PATH"), "").split(":")) {
            Path client = Path.of(folder, "ramet");
            if (Files.isRegularFile(client)
                    && Files.isDirectory(client.toRealPath().resolveSibling("../bundles"))) {
                return new Installation(client.toRealPath().resolveSibling("..").normalize());
            }
        }
        throw new IOException(
                "Ramet's installation was not found: put its bin folder on PATH, or pass -Dramet.installation=FOLDER");
    }

    List<Path> bundles() throws IOException {
        return jars("bundles").stream()
                .filter(jar ->
                        !LEFT_OUT.matcher(String.valueOf(jar.getFileName())).matches())
                .toList();
    }

    /** Its bundles get the API from the test's class path, so that tests can call their services. */
    Framework newFramework(Path home) throws IOException {
        String apiPackages;
        try (JarFile api = new JarFile(jar("bundles", "api-").toFile())) {
            apiPackages = api.getManifest().getMainAttributes().getValue(Constants.EXPORT_PACKAGE);
        }
        ClassLoader felix = new URLClassLoader(
                new URL[] {jar("lib", "org.apache.felix.framework-").toUri().toURL()}, Plugin.class.getClassLoader());
        return ServiceLoader.load(FrameworkFactory.class, felix)
                .findFirst()
                .orElseThrow()
                .newFramework(Map.of(
                        "ramet.home",
                        home.toString(),
                        "ramet.cache",
                        Files.createDirectories(cache()).toString(),
                        "ramet.installation",
                        root.toString(),
                        "felix.service.urlhandlers",
                        "false",
                        Constants.FRAMEWORK_STORAGE,
                        home.resolve("felix").toString(),
                        Constants.FRAMEWORK_SYSTEMPACKAGES_EXTRA,
                        apiPackages));
    }

    /** The user's own, so that the guest's kernel is fetched once. */
    private static Path cache() {
        return variable("RAMET_CACHE")
                .or(() -> variable("XDG_CACHE_HOME").map(caches -> caches.resolve("ramet")))
                .orElse(Path.of(System.getProperty("user.home"), ".cache", "ramet"));
    }

    private static Optional<Path> variable(String name) {
        return Optional.ofNullable(System.getenv(name))
                .filter(value -> !value.isEmpty())
                .map(value -> Path.of(value).toAbsolutePath());
    }

    private Path jar(String folder, String prefix) throws IOException {
        return jars(folder).stream()
                .filter(jar -> String.valueOf(jar.getFileName()).startsWith(prefix))
                .findFirst()
                .orElseThrow(() -> new NoSuchFileException(root.resolve(folder).resolve(prefix + "*") + ""));
    }

    private List<Path> jars(String folder) throws IOException {
        try (Stream<Path> jars = Files.list(root.resolve(folder))) {
            return jars.sorted().toList();
        }
    }
}
