package dev.ramet.builder.buildah.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.Caller;
import dev.ramet.oci.Registries;
import dev.ramet.oci.Subprocess;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import dev.ramet.support.ProcFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One caller's use of Buildah, on a store that is the home's own.
 *
 * @param scratch an empty folder for this use
 */
record Buildah(Path folder, Path scratch, Caller caller) {
    static final HostTool TOOL = new HostTool("buildah", "buildah");

    private static final HostTool UNSHARE = new HostTool("unshare", "util-linux");
    private static final Duration DEADLINE = Duration.ofHours(12);

    static String certificateOption(String registry) {
        return "--tls-verify=" + Registries.needsCertificate(registry);
    }

    /** Returns what it printed. */
    String run(String... arguments) throws IOException {
        return new String(Subprocess.output(command(List.of(arguments)), DEADLINE), UTF_8).strip();
    }

    /** Runs another program on the store's files. An ordinary user's layers belong to that user's subordinate ids. */
    String runAsOwner(String... program) throws IOException {
        ProcessBuilder command = ProcFiles.isRoot()
                ? new ProcessBuilder(program)
                : command(Stream.concat(Stream.of("unshare", "--"), Stream.of(program))
                        .toList());
        return new String(Subprocess.output(command, DEADLINE), UTF_8).strip();
    }

    ProcessBuilder command(List<String> arguments) throws IOException {
        List<String> words = new ArrayList<>();
        // If root's Buildah were killed, its mounts would stay on the host. Another user's has a namespace anyway.
        if (ProcFiles.isRoot()) {
            words.addAll(List.of(UNSHARE.path().toString(), "--mount", "--"));
        }
        words.addAll(List.of(
                TOOL.path().toString(),
                "--root=" + folder.resolve("storage"),
                "--runroot=" + folder.resolve("run"),
                "--registries-conf-dir=" + registries()));
        // Overlay's mount options have no way to quote these signs.
        if (folder.toString().matches("(?s).*[,:\\\\].*")) {
            words.add("--storage-driver=vfs");
        }
        words.addAll(arguments);
        ProcessBuilder command = new ProcessBuilder(words).directory(scratch.toFile());
        command.environment().clear();
        command.environment().putAll(caller.environment());
        Optional.ofNullable(Registries.loginEnvironment(caller).get("XDG_RUNTIME_DIR"))
                .filter(_ -> List.of("login", "logout").contains(arguments.getFirst()))
                .ifPresent(place ->
                        command.environment().putIfAbsent("REGISTRY_AUTH_FILE", place + "/containers/auth.json"));
        // What RUN --mount=type=cache keeps lies there.
        command.environment()
                .put("TMPDIR", Files.createDirectories(folder.resolve("tmp")).toString());
        return command;
    }

    /** The host's and the caller's further settings, with Docker's rules for short names and for loopback. */
    private Path registries() throws IOException {
        Path settings = scratch.resolve("registries.conf.d");
        if (!Files.exists(settings)) {
            Files.writeString(Files.createDirectory(settings).resolve("000-ramet.conf"), """
                    unqualified-search-registries = ["docker.io"]

                    [[registry]]
                    location = "localhost"
                    insecure = true

                    [[registry]]
                    location = "127.0.0.1"
                    insecure = true
                    """);
            for (String place : List.of("/etc", caller.environment().getOrDefault("HOME", "") + "/.config")) {
                for (Path file : Folders.list(Path.of(place, "containers/registries.conf.d"))) {
                    if (!file.toString().contains("shortnames")) {
                        Files.copy(file, settings.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
                    }
                }
            }
        }
        return settings;
    }
}
