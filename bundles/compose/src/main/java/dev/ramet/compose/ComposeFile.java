package dev.ramet.compose;

import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.Subnet;
import dev.ramet.support.Words;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A Compose file, with the {@code .env} beside it. */
public final class ComposeFile {
    static final String DEFAULT_NETWORK = "default";
    private static final List<String> USUAL_NAMES =
            List.of("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml");

    final Map<String, String> variables;
    final Progress progress;
    private final Path directory;
    private final Document document;
    private final Value root;

    /** A null directory stands for the file's own. */
    public ComposeFile(Path file, @Nullable Path projectDirectory, Caller caller) {
        directory = Objects.requireNonNullElse(projectDirectory, file.resolveSibling(""))
                .normalize();
        progress = caller.progress();
        Path dotEnv = directory.resolve(".env");
        Map<String, String> known = new HashMap<>(
                Files.isRegularFile(dotEnv) ? EnvFile.read(dotEnv, caller.environment(), progress) : Map.of());
        known.putAll(caller.environment());
        variables = known;
        document = new Document(
                String.valueOf(file.getFileName()),
                new Interpolation(name -> Optional.ofNullable(known.get(name)), progress));
        root = document.read(file);
    }

    /** The file that Compose would take in this folder. */
    public static Path findIn(Path folder) {
        return USUAL_NAMES.stream()
                .map(folder::resolve)
                .filter(Files::exists)
                .findFirst()
                .orElseThrow(() -> new RametException("there is no compose.yaml here; name a file with -f"));
    }

    public Path directory() {
        return directory;
    }

    /** One of the top keys that start with {@code x-}. */
    public Value extension(String key) {
        return root.get(key);
    }

    /** Its {@code name}, or else its folder's. */
    public String name() {
        return root.get("name")
                .textOr(String.valueOf(directory.getFileName())
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^a-z0-9_-]", "")
                        .replaceFirst("^[_-]+", ""));
    }

    public GroupSpec group(String name) {
        root.get("version");
        root.get("name");
        Map<String, GroupSpec.Network> networks = new LinkedHashMap<>();
        root.get("networks").entries().forEach((key, value) -> networks.put(key, network(key, value)));
        networks.putIfAbsent(DEFAULT_NETWORK, new GroupSpec.Network(DEFAULT_NETWORK, null, null, false));
        ServiceMounts mounts = new ServiceMounts(this, name, root.get("volumes"));
        Value listed = root.get("services");
        root.noOtherKeys();
        if (listed.entries().isEmpty() || listed.entries().size() > GroupSpec.MAX_SERVICES) {
            refuseUnsupported();
            throw listed.error("a group has from 1 to " + GroupSpec.MAX_SERVICES + " services");
        }
        List<GroupSpec.Service> services = listed.entries().entrySet().stream()
                .map(service -> new ServiceReader(this, service.getKey(), service.getValue())
                        .read(networks, mounts, listed.entries().keySet()))
                .toList();
        refuseUnsupported();
        Set<String> joined = services.stream()
                .flatMap(service -> service.vm().network().joins().stream())
                .map(NetworkSpec.Join::network)
                .collect(Collectors.toSet());
        return new GroupSpec(
                name,
                directory,
                services,
                networks.values().stream()
                        .filter(network -> joined.contains(network.name()))
                        .toList(),
                mounts.ownVolumes());
    }

    /** Names all the keys so far that nothing has read, each with its line. */
    public void refuseUnsupported() {
        document.refuseUnsupported();
    }

    /** A list of arguments, or a line that is split into words. */
    public static List<String> command(Value value) {
        return value.isList() ? value.texts() : value.optional(Words::split).orElse(List.of());
    }

    Path resolve(String path) {
        try {
            return directory
                    .resolve(
                            path.matches("~(/.*)?") && variables.containsKey("HOME")
                                    ? variables.get("HOME") + path.substring(1)
                                    : path)
                    .normalize();
        } catch (InvalidPathException e) {
            throw new RametException("it is not a path: " + e.getReason(), e);
        }
    }

    /** A key that is supported only with the value that says what Ramet does anyway. */
    static void onlyAs(Value value, String usual) {
        if (!value.textOr(usual).equalsIgnoreCase(usual)) {
            value.unsupported("it can only be " + usual);
        }
    }

    private static GroupSpec.Network network(String name, Value value) {
        onlyAs(value.get("driver"), "bridge");
        onlyAs(value.get("enable_ipv6"), "false");
        Value ipam = value.get("ipam");
        onlyAs(ipam.get("driver"), "default");
        List<Value> ranges = ipam.get("config").items();
        ranges.stream().skip(1).forEach(range -> range.unsupported("a network has one subnet"));
        Optional<Value> range = ranges.stream().findFirst();
        GroupSpec.Network network = new GroupSpec.Network(
                name,
                range.flatMap(first -> first.get("subnet").optional(Subnet::parse))
                        .orElse(null),
                range.flatMap(first -> first.get("gateway").optional(Subnet::parse))
                        .orElse(null),
                value.get("internal").flagOr(false));
        range.ifPresent(Value::noOtherKeys);
        ipam.noOtherKeys();
        value.noOtherKeys();
        return network;
    }
}
