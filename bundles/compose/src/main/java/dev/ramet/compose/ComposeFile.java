package dev.ramet.compose;

import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.Subnet;
import dev.ramet.support.RawText;
import dev.ramet.support.Words;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A Compose project: its files, merged into one, with their variables filled in. */
public final class ComposeFile {
    static final String DEFAULT_NETWORK = "default";
    private static final String NAME_VARIABLE = "COMPOSE_PROJECT_NAME";

    final Map<String, String> variables;
    final Progress progress;
    private final Path directory;
    private final String name;
    private final UnsupportedKeys unsupported = new UnsupportedKeys();
    private final Value root;

    public ComposeFile(ProjectOptions options, Caller caller) {
        ProjectFiles project = ProjectFiles.find(options, caller);
        directory = project.directory();
        variables = project.variables();
        progress = caller.progress();
        List<Tree.Mapping> documents = project.files().stream()
                .flatMap(file -> YamlFile.read(file, shown(file)).stream())
                .toList();
        if (documents.isEmpty()) {
            throw RametException.invalid(shown(project.files().getFirst()) + " is empty");
        }
        Interpolation interpolation = new Interpolation(key -> Optional.ofNullable(variables.get(key)), progress);
        name = options.name() != null ? options.name() : chooseName(documents, interpolation);
        variables.put(NAME_VARIABLE, name);
        root = new Value(new Merger(interpolation).merge(documents), unsupported);
    }

    public Path directory() {
        return directory;
    }

    /** One of the top keys that start with {@code x-}. */
    public Value extension(String key) {
        return root.get(key);
    }

    /** From the options, {@code COMPOSE_PROJECT_NAME}, the last {@code name} key, or the folder: the first that gives one. */
    public String name() {
        if (name.isEmpty()) {
            throw RametException.invalid(
                    "the folder " + directory + " gives the project no name; set name in the file");
        }
        return name;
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
        unsupported.refuse();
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
            throw new RametException(RametException.Kind.INVALID, "it is not a path: " + e.getReason(), e);
        }
    }

    /** A key that is supported only with the value that says what Ramet does anyway. */
    static void onlyAs(Value value, String usual) {
        if (!value.textOr(usual).equalsIgnoreCase(usual)) {
            value.unsupported("it can only be " + usual);
        }
    }

    private String shown(Path file) {
        return (file.startsWith(directory) ? directory.relativize(file) : file).toString();
    }

    private String chooseName(List<Tree.Mapping> documents, Interpolation interpolation) {
        String fromVariable = variables.getOrDefault(NAME_VARIABLE, "");
        if (!fromVariable.equals(normalised(fromVariable))) {
            throw RametException.invalid(RawText.tame(NAME_VARIABLE + " is \"" + fromVariable
                    + "\", but may have only small letters, digits, '-' and '_', and starts with a letter or digit"));
        }
        if (!fromVariable.isEmpty()) {
            return fromVariable;
        }
        for (Tree.Mapping document : documents.reversed()) {
            Tree given = document.entries().get("name");
            if ((given instanceof Tree.Replacement tagged ? tagged.value() : given) instanceof Tree.Scalar key) {
                String chosen = normalised(key.place().check(() -> interpolation.apply(key.text())));
                if (chosen.isEmpty() && !key.text().isEmpty()) {
                    throw key.place().error("it comes to no letter or digit");
                }
                if (!chosen.isEmpty()) {
                    return chosen;
                }
            }
        }
        return normalised(Objects.toString(directory.getFileName(), ""));
    }

    private static String normalised(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_-]", "").replaceFirst("^[_-]+", "");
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
