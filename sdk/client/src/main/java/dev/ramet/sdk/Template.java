package dev.ramet.sdk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What to boot: one image, or the services of a Compose file. Each {@code with} method returns a changed copy. */
public final class Template {
    private static final String SERVICE = "main";

    private final @Nullable Path compose;
    /** The keys of the one service, with their values as JSON. */
    private final SortedMap<String, String> service;

    private final List<Path> inputs;
    private final String version;

    private Template(@Nullable Path compose, SortedMap<String, String> service, List<Path> inputs, String version) {
        this.compose = compose;
        this.service = service;
        this.inputs = inputs;
        this.version = version;
    }

    /** Any image that {@code ramet run} takes. */
    public static Template image(String reference) {
        return new Template(null, new TreeMap<>(), List.of(), "").with("image", quoted(reference));
    }

    public static Template compose(Path file) {
        return new Template(file.toAbsolutePath(), new TreeMap<>(), List.of(), "");
    }

    /** The TCP ports that tests connect to. */
    public Template withPorts(int... ports) {
        return with("ports", list(IntStream.of(ports).mapToObj(Integer::toString)));
    }

    /** Entries of the form {@code NAME=VALUE}. */
    public Template withEnvironment(String... entries) {
        return with("environment", list(Stream.of(entries)));
    }

    public Template withCommand(String... arguments) {
        return with("command", list(Stream.of(arguments)));
    }

    /** A shell command that succeeds once the workload is ready. */
    public Template withHealthCheck(String command) {
        return with("healthcheck", "{\"test\": " + quoted(command) + "}");
    }

    /** Such as {@code 1g}. */
    public Template withMemory(String size) {
        return with("mem_limit", quoted(size));
    }

    /** Files or folders that the set-up reads, such as migrations. A change in them makes a new snapshot. */
    public Template withInputs(List<Path> paths) {
        return new Template(compose, service, List.copyOf(paths), version);
    }

    /** Any text that changes when the set-up's own code does. */
    public Template withVersion(String text) {
        return new Template(compose, service, inputs, text);
    }

    List<Path> inputs() {
        return inputs;
    }

    String version() {
        return version;
    }

    Optional<String> onlyService() {
        return compose == null ? Optional.of(SERVICE) : Optional.empty();
    }

    /** The use is given the API's description of a Compose project, whose file lasts until it returns. */
    <T> T withProject(Map<String, String> variables, Function<Map<String, Object>, T> use) {
        if (compose != null) {
            return use.apply(project(compose, compose.resolveSibling(""), variables));
        }
        try {
            Path file = Files.createTempFile("ramet-template", ".yaml");
            try {
                Files.writeString(
                        file,
                        service.entrySet().stream()
                                .map(key -> "    " + key.getKey() + ": " + key.getValue() + "\n")
                                .collect(Collectors.joining("", "services:\n  " + SERVICE + ":\n", "")));
                return use.apply(project(file.toAbsolutePath(), Path.of("").toAbsolutePath(), variables));
            } finally {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new RametFailure("cannot write a temporary file: " + e, e);
        }
    }

    private static Map<String, Object> project(Path file, Path directory, Map<String, String> variables) {
        return Map.of("files", List.of(file.toString()), "directory", directory.toString(), "environment", variables);
    }

    private Template with(String key, String json) {
        if (compose != null) {
            throw new IllegalStateException("with a Compose file, " + key + " belongs in that file");
        }
        SortedMap<String, String> changed = new TreeMap<>(service);
        changed.put(key, json);
        return new Template(null, changed, inputs, version);
    }

    private static String list(Stream<String> texts) {
        return texts.map(Template::quoted).collect(Collectors.joining(", ", "[", "]"));
    }

    /** A dollar sign is doubled, or Compose would take it for a variable. */
    private static String quoted(String text) {
        return text.codePoints()
                .mapToObj(letter -> letter == '$'
                        ? "$$"
                        : letter < ' ' || letter > '~' || letter == '"' || letter == '\\'
                                ? String.format("\\U%08x", letter)
                                : Character.toString(letter))
                .collect(Collectors.joining("", "\"", "\""));
    }
}
