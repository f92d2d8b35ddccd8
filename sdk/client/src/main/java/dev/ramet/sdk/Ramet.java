package dev.ramet.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One home's daemon, which the {@code ramet} command finds and starts. It can be shared between threads. */
public final class Ramet {
    /** The system property that gives the command's path. Without it, {@code PATH} is searched. */
    public static final String COMMAND_PROPERTY = "ramet.command";

    private static final String SOCKET_VARIABLE = "RAMET_API_SOCKET";
    private static final String INSTALL =
            "Install it by running bin/ramet setup in Ramet's checkout, and put distribution/target/ramet/bin on PATH or set -D"
                    + COMMAND_PROPERTY + "=PATH_TO/bin/ramet";

    private final Path command;
    private final Map<String, String> environment;
    private final Api api = new Api(this::findSocket);

    /** How a command ended. */
    public record Result(int status, String output, String errors) {}

    private Ramet(Path command, Map<String, String> environment) {
        this.command = command.toAbsolutePath();
        this.environment = Map.copyOf(environment);
    }

    public static Ramet find() {
        String given = System.getProperty(COMMAND_PROPERTY, "");
        if (!given.isEmpty()) {
            return at(Path.of(given));
        }
        return at(Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .filter(folder -> !folder.isEmpty())
                .map(folder -> Path.of(folder, "ramet"))
                .filter(Ramet::isProgram)
                .findFirst()
                .orElseThrow(() -> new RametFailure("ramet is not on PATH. " + INSTALL, null)));
    }

    public static Ramet at(Path command) {
        if (!isProgram(command)) {
            throw new RametFailure(command + " is not a program. " + INSTALL, null);
        }
        return new Ramet(command, Map.of());
    }

    /** The same with more variables, such as {@code RAMET_HOME}. */
    public Ramet withEnvironment(Map<String, String> variables) {
        Map<String, String> all = new HashMap<>(environment);
        all.putAll(variables);
        return new Ramet(command, all);
    }

    /** Runs any command of {@code ramet}, and returns what that printed. Any status but 0 throws. */
    public String run(String... arguments) {
        Result result = call(List.of(arguments));
        if (result.status() != 0) {
            throw new RametFailure(
                    "ramet " + String.join(" ", arguments) + " ended with status " + result.status() + "\n"
                            + result.errors().strip(),
                    null);
        }
        return result.output().strip();
    }

    /** The same, whatever its status. An interrupt cancels the command. */
    public Result call(List<String> arguments) {
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(Stream.of(command.toString()), arguments.stream())
                        .toList())
                .redirectInput(new File("/dev/null"));
        builder.environment().putAll(environment);
        try {
            Process process = builder.start();
            try {
                Future<String> output = read(process.getInputStream());
                Future<String> errors = read(process.getErrorStream());
                return new Result(process.waitFor(), output.get(), errors.get());
            } finally {
                process.destroyForcibly();
            }
        } catch (IOException | ExecutionException e) {
            throw new RametFailure("cannot run " + command + ": " + e.getMessage(), e);
        } catch (InterruptedException e) {
            throw RametFailure.interrupted(e);
        }
    }

    /** Boots the system, and returns once it is healthy. It is removed when it is closed, or when this JVM ends. */
    public Clone start(Template template) {
        String name = "java-" + UUID.randomUUID().toString().substring(0, 13);
        return template.withProject(
                variables(),
                project -> createGroup(
                        Map.of("project", project, "name", name, "isolated", true, "wait", true),
                        template.onlyService()));
    }

    /**
     * The snapshot of the system after its set-up. An earlier one of this name serves, even from another JVM, until the
     * template, an image, an input or what this host can restore has changed.
     */
    public Snapshot prepare(String name, Template template, Consumer<Clone> setUp) {
        return Snapshot.prepare(this, name, template, setUp);
    }

    Api api() {
        return api;
    }

    /** What a Compose file sees. */
    Map<String, String> variables() {
        Map<String, String> all = new HashMap<>(System.getenv());
        all.putAll(environment);
        return all;
    }

    /** The daemon removes it once this JVM has ended. */
    Clone createGroup(Map<String, Object> fields, Optional<String> onlyService) {
        Map<String, Object> request = new HashMap<>(fields);
        request.put("owner_pid", ProcessHandle.current().pid());
        return new Clone(api, api.create("/groups", request), onlyService);
    }

    /** A home that this object was given counts for more than a socket that the JVM has inherited. */
    private String findSocket() {
        String given =
                (environment.containsKey("RAMET_HOME") ? environment : variables()).getOrDefault(SOCKET_VARIABLE, "");
        return given.isEmpty()
                ? Json.parse(run("env", "api", "--json"))
                        .get(0)
                        .get(SOCKET_VARIABLE)
                        .text()
                : given;
    }

    static <T> Future<T> inBackground(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        Thread thread = new Thread(task, "ramet");
        thread.setDaemon(true);
        thread.start();
        return task;
    }

    private static Future<String> read(InputStream stream) {
        return inBackground(() -> new String(stream.readAllBytes(), UTF_8));
    }

    private static boolean isProgram(Path file) {
        return Files.isRegularFile(file) && Files.isExecutable(file);
    }
}
