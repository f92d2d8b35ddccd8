package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Checkout;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The dependency rule, read from the built bundles. {@code RegistryTest} checks their wiring in Felix. */
class DesignTest {
    private static final Set<String> LIBRARIES =
            Set.of("api", "support", "linux", "compose", "image-oci", "network-kit", "vmm-kit");
    private static final Set<String> FRONT_ENDS =
            Set.of("shell-commands", "docker-api", "e2b-api", "http-api", "web-console", "topology", "simulation");

    /** By bundle, each class's name and its bytes as text. */
    private static final Map<String, Map<String, String>> CLASSES = new TreeMap<>();

    private static final Map<String, String> EXPORTS = new TreeMap<>();

    @BeforeAll
    static void readTheBundles() throws IOException {
        try (Stream<Path> files = Files.list(Checkout.INSTALLATION.resolve("bundles"))) {
            for (Path file : files.toList()) {
                try (JarFile jar = new JarFile(file.toFile())) {
                    read(jar);
                }
            }
        }
        assertTrue(
                CLASSES.keySet().containsAll(LIBRARIES) && CLASSES.keySet().containsAll(FRONT_ENDS),
                CLASSES.keySet()::toString);
    }

    private static void read(JarFile jar) throws IOException {
        String name = jar.getManifest().getMainAttributes().getValue("Bundle-SymbolicName");
        if (name.startsWith("dev.ramet.")) {
            String bundle = name.substring("dev.ramet.".length()).replace('.', '-');
            EXPORTS.put(
                    bundle,
                    Objects.requireNonNullElse(
                            jar.getManifest().getMainAttributes().getValue("Export-Package"), ""));
            for (JarEntry entry : jar.stream()
                    .filter(one -> one.getName().matches("dev/ramet/.*[.]class"))
                    .toList()) {
                CLASSES.computeIfAbsent(bundle, _ -> new TreeMap<>())
                        .put(
                                entry.getName(),
                                new String(jar.getInputStream(entry).readAllBytes(), StandardCharsets.ISO_8859_1));
            }
        }
    }

    private static Set<String> usersOf(String text) {
        return CLASSES.keySet().stream()
                .filter(bundle -> CLASSES.get(bundle).values().stream().anyMatch(bytes -> bytes.contains(text)))
                .collect(Collectors.toSet());
    }

    @Test
    void onlyTheApiAndTheLibrariesExportAndNoneAnInternalPackage() {
        EXPORTS.forEach((bundle, packages) -> {
            assertEquals(LIBRARIES.contains(bundle), !packages.isEmpty(), bundle);
            assertFalse(packages.contains("internal"), bundle);
            assertEquals(
                    LIBRARIES.contains(bundle) && !bundle.equals("api"),
                    packages.contains("mandatory:=within"),
                    bundle);
        });
    }

    @Test
    void noBundleUsesOrCopiesAnothersImplementation() {
        CLASSES.forEach((bundle, classes) -> classes.keySet().stream()
                .filter(name -> name.contains("/internal/"))
                .map(name -> name.substring(0, name.indexOf("/internal/") + "/internal/".length()))
                .distinct()
                .forEach(place -> assertEquals(Set.of(bundle), usersOf(place), place)));
    }

    /** By package, the other packages of Ramet that it uses. */
    private static Map<String, Set<String>> packageUses() {
        Pattern type = Pattern.compile("(dev/ramet(?:/[a-z0-9]+)+)/[A-Z]");
        Map<String, Set<String>> uses = new TreeMap<>();
        CLASSES.values()
                .forEach(classes -> classes.forEach((name, bytes) -> {
                    String own = name.substring(0, name.lastIndexOf('/'));
                    type.matcher(bytes)
                            .results()
                            .map(found -> found.group(1))
                            .filter(used -> !used.equals(own))
                            .forEach(used -> uses.computeIfAbsent(own, _ -> new TreeSet<>())
                                    .add(used));
                }));
        return uses;
    }

    /** Takes away packages that use none of the rest, for as long as there are any. Only cycles, and their users, stay. */
    @Test
    void noPackagesFormACycle() {
        Map<String, Set<String>> left = packageUses();
        assertTrue(left.size() > 50, left::toString);
        while (left.values().removeIf(used -> Collections.disjoint(used, left.keySet()))) {
            left.values().forEach(used -> used.retainAll(left.keySet()));
        }
        assertEquals(Map.of(), left);
    }

    @Test
    void eachLayerOfCoreUsesOnlyThoseBelowIt() {
        String core = "dev/ramet/core/internal/";
        List<List<String>> layers = List.of(
                List.of("envelope", "model"),
                List.of("confinement", "events", "folder", "health", "host", "keeper", "link", "log", "scrub", "spare"),
                List.of("device", "egress", "network", "volume"),
                List.of("launch"),
                List.of("lifecycle"),
                List.of("snapshot"),
                List.of("exact", "services"));
        Map<String, Integer> heights = new TreeMap<>();
        layers.forEach(layer -> layer.forEach(name -> heights.put(core + name, layers.indexOf(layer))));
        packageUses()
                .forEach((user, all) -> all.stream()
                        .filter(used -> used.startsWith(core))
                        .forEach(used -> assertTrue(heights.get(used) <= heights.get(user), user + " uses " + used)));
    }

    @Test
    void whatPlugInsImplementDoesNotNeedWhatCallersUse() {
        packageUses()
                .forEach((user, used) ->
                        assertFalse(user.startsWith("dev/ramet/api") && used.contains("dev/ramet/api/service"), user));
    }

    @Test
    void theApiStandsAlone() {
        CLASSES.get("api")
                .forEach((name, bytes) -> assertFalse(
                        Pattern.compile("dev/ramet/(?!api/)|com/fasterxml")
                                .matcher(bytes)
                                .find(),
                        name));
    }

    @Test
    void onlyLinuxMakesForeignCalls() {
        assertEquals(Set.of("linux"), usersOf("java/lang/foreign/Linker"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "hypervisor/Hypervisor",
                "network/NetworkMode",
                "storage/Storage",
                "memory/MemorySource",
                "guest/GuestProfile",
                "volume/VolumeDriver",
                "device/DeviceProvider",
                "image/ImageSource"
            })
    void noFrontEndKnowsABackend(String plugin) {
        Set<String> users = usersOf("dev/ramet/api/" + plugin);
        assertTrue(users.size() > 1 && Collections.disjoint(users, FRONT_ENDS), users::toString);
    }

    /** A text constant is stored after its length. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "qemu",
                "firecracker",
                "cloud-hypervisor",
                "gvisor",
                "gofer",
                "overlay",
                "distro",
                "rootless",
                "bridged",
                "routed",
                "vfio"
            })
    void coreNamesNoBackend(String name) {
        Set<String> users = usersOf("\0" + (char) name.length() + name);
        assertTrue(!users.isEmpty() && !users.contains("core"), users::toString);
    }
}
