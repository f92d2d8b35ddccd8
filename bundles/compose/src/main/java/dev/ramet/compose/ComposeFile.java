package dev.ramet.compose;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.support.RawText;
import dev.ramet.support.Words;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** A Compose project: its files, merged into one, with their variables filled in. */
public final class ComposeFile {

    private static final String NAME_VARIABLE = "COMPOSE_PROJECT_NAME";

    private final Map<String, String> variables;
    private final Path directory;
    private final String name;
    private final UnsupportedKeys unsupported = new UnsupportedKeys();
    private final Value root;

    public ComposeFile(ProjectOptions options, Caller caller) {
        ProjectFiles project = ProjectFiles.find(options, caller);
        directory = project.directory();
        variables = project.variables();
        Scope scope = new Scope(directory, variables, caller.progress());
        Assembler assembler = new Assembler(directory);
        List<Tree.Mapping> documents = project.files().stream()
                .flatMap(file -> assembler.read(file, scope).stream())
                .toList();
        if (documents.isEmpty()) {
            throw RametException.invalid(assembler.shown(project.files().getFirst()) + " is empty");
        }
        name = options.name() != null ? options.name() : chooseName(documents, assembler.interpolation(scope));
        variables.put(NAME_VARIABLE, name);
        root = new Value(assembler.assemble(documents), unsupported);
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
        return group(name, List.of(), List.of());
    }

    /**
     * The services that are chosen.
     *
     * @param profiles by default those of {@code COMPOSE_PROFILES}
     * @param named the services to start, with those that they need; none stands for all of the active profiles
     */
    public GroupSpec group(String name, List<String> profiles, List<String> named) {
        Stream.of("version", "name", "include", "secrets", "configs").forEach(root::get);
        ServiceNetworks networks = new ServiceNetworks(root.get("networks"));
        ServiceMounts mounts = new ServiceMounts(name, root.get("volumes"));
        Value listed = root.get("services");
        root.noOtherKeys();
        Selection selection = Selection.of(
                listed,
                profiles.isEmpty()
                        ? Stream.of(variables
                                        .getOrDefault("COMPOSE_PROFILES", "")
                                        .split(","))
                                .map(String::strip)
                                .toList()
                        : profiles,
                named);
        int count = selection.chosen().stream()
                .mapToInt(service -> selection.replicasOf(service).size())
                .sum();
        if (count < 1 || count > GroupSpec.MAX_SERVICES) {
            refuseUnsupported();
            throw listed.error(
                    count == 0 && !selection.others().isEmpty()
                            ? "no service is in an active profile; choose one with --profile"
                            : "a group has from 1 to " + GroupSpec.MAX_SERVICES + " services");
        }
        List<GroupSpec.Service> services = selection.chosen().stream()
                .flatMap(service -> new ServiceReader(name, service, root, selection, networks, mounts).read().stream())
                .toList();
        refuseUnsupported();
        return new GroupSpec(
                name, directory, services, networks.joined(), mounts.ownVolumes(), selection.others(), false);
    }

    /** Names all the keys so far that nothing has read, each with its line. */
    public void refuseUnsupported() {
        unsupported.refuse();
    }

    /** A list of arguments, or a line that is split into words. */
    public static List<String> command(Value value) {
        return value.isList() ? value.texts() : value.optional(Words::split).orElse(List.of());
    }

    /** The key {@code external} is a flag, or in older files a mapping with the name. */
    static boolean isExternal(Value external) {
        return external.isMapping() || external.flagOr(false);
    }

    /** A key that is supported only with the value that says what Ramet does anyway. */
    static void onlyAs(Value value, String usual) {
        if (!value.textOr(usual).equalsIgnoreCase(usual)) {
            value.unsupported("it can only be " + usual);
        }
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
}
