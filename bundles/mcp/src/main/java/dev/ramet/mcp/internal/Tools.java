package dev.ramet.mcp.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.ContainerFiles;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.support.Captured;
import dev.ramet.support.Json;
import dev.ramet.support.Timeouts;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What each tool does. {@code tools.json} describes them to the model, and the SDK has checked a call's arguments against it. */
final class Tools {
    private static final int MAX_STREAM_KIB = 32;
    private static final int DEFAULT_COMMAND_SECONDS = 60;
    private static final Duration TO_ANSWER = Timeouts.seconds(60);

    /** With the pull of an image. */
    private static final Duration TO_MAKE = Duration.ofMinutes(10);

    /** Models write for bash. The command is an argument, and no part of this script. */
    private static final String SHELL = "command -v bash > /dev/null && exec bash -c \"$0\"; exec sh -c \"$0\"";

    /** A tool's arguments. */
    sealed interface Call {}

    /** Of a tool that works inside one sandbox. */
    sealed interface Inside extends Call {
        @Nullable
        String sandbox();
    }

    record RunCommand(
            @Nullable String sandbox,
            String command,
            @Nullable String directory,
            @Nullable String input,
            @Nullable Integer timeoutSeconds,
            boolean background)
            implements Inside {
        Duration timeout() {
            return Duration.ofSeconds(requireNonNullElse(timeoutSeconds, DEFAULT_COMMAND_SECONDS));
        }
    }

    record ReadFile(@Nullable String sandbox, String path, long offset) implements Inside {}

    record WriteFile(@Nullable String sandbox, String path, String content, boolean base64) implements Inside {}

    record ListFiles(
            @Nullable String sandbox,
            @Nullable String path,
            @Nullable Integer depth) implements Inside {}

    record CreateSandbox(@Nullable String name, @Nullable String template) implements Call {}

    record ListSandboxes() implements Call {}

    record ForkSandbox(@Nullable String sandbox, @Nullable Integer count) implements Call {}

    record RemoveSandbox(String sandbox) implements Call {}

    record CreateCheckpoint(
            @Nullable String sandbox, @Nullable String name) implements Call {}

    record RestoreCheckpoint(String checkpoint, @Nullable String sandbox) implements Call {}

    record RemoveCheckpoint(String checkpoint) implements Call {}

    private final Sandboxes sandboxes;

    Tools(Sandboxes sandboxes) {
        this.sandboxes = sandboxes;
    }

    static Call parse(String tool, Map<String, Object> arguments) {
        Class<? extends Call> type = switch (tool) {
            case "run_command" -> RunCommand.class;
            case "read_file" -> ReadFile.class;
            case "write_file" -> WriteFile.class;
            case "list_files" -> ListFiles.class;
            case "create_sandbox" -> CreateSandbox.class;
            case "list_sandboxes" -> ListSandboxes.class;
            case "fork_sandbox" -> ForkSandbox.class;
            case "remove_sandbox" -> RemoveSandbox.class;
            case "create_checkpoint" -> CreateCheckpoint.class;
            case "restore_checkpoint" -> RestoreCheckpoint.class;
            case "remove_checkpoint" -> RemoveCheckpoint.class;
            default -> throw new IllegalArgumentException(tool + " is only in tools.json");
        };
        return Json.MAPPER.convertValue(arguments, type);
    }

    Duration timeFor(Call call) {
        Duration base =
                call instanceof Inside inside && !sandboxes.isYetToBeMade(inside.sandbox()) ? TO_ANSWER : TO_MAKE;
        return call instanceof RunCommand run ? base.plus(run.timeout()) : base;
    }

    String run(Call call) {
        try {
            return switch (call) {
                case RunCommand run -> runCommand(run);
                case ReadFile read -> FilePage.read(files(read), read.path(), read.offset());
                case WriteFile write -> writeFile(write);
                case ListFiles list ->
                    FilePage.list(files(list)
                            .list(requireNonNullElse(list.path(), "."), requireNonNullElse(list.depth(), 1)));
                case CreateSandbox(String name, String template) ->
                    "Created the sandbox " + sandboxes.create(name, template);
                case ListSandboxes() -> sandboxes.describe();
                case ForkSandbox fork ->
                    "Forked into "
                            + String.join(", ", sandboxes.fork(fork.sandbox(), requireNonNullElse(fork.count(), 1)));
                case RemoveSandbox(String name) -> {
                    sandboxes.remove(name);
                    yield "Removed the sandbox " + name;
                }
                case CreateCheckpoint(String source, String name) ->
                    "Created the checkpoint " + sandboxes.checkpoint(source, name);
                case RestoreCheckpoint(String checkpoint, String sandbox) ->
                    "The sandbox " + sandboxes.restore(checkpoint, sandbox) + " is now as it was at " + checkpoint;
                case RemoveCheckpoint(String name) -> {
                    sandboxes.removeCheckpoint(name);
                    yield "Removed the checkpoint " + name;
                }
            };
        } catch (IOException e) {
            throw RametException.cannot("copy the file", e);
        }
    }

    private String runCommand(RunCommand call) {
        if (call.background() && (call.input() != null || call.timeoutSeconds() != null)) {
            throw RametException.invalid("a background command has no input and no timeout; leave those out");
        }
        Vm vm = sandboxes.running(call.sandbox());
        ProcessSpec process = ProcessSpec.of(List.of("sh", "-c", SHELL, call.command()))
                .withWorkingDirectory(requireNonNullElse(call.directory(), ""))
                .withInput(call.input() != null);
        if (call.background()) {
            vm.execDetached(process, Vm.Place.CONTAINER);
            return "Started in the background";
        }
        Captured end = Captured.of(
                () -> vm.exec(process, Vm.Place.CONTAINER),
                requireNonNullElse(call.input(), "").getBytes(UTF_8),
                call.timeout(),
                MAX_STREAM_KIB << 10);
        String output = lines(end.stdout())
                + (end.stderr().isEmpty() ? "" : "[stderr]\n" + lines(end.stderr()))
                + (end.truncated()
                        ? "[cut after %d KiB; send the output to a file, and use grep, tail or read_file]\n"
                                .formatted(MAX_STREAM_KIB)
                        : "");
        if (end.timedOut()) {
            throw new RametException(output
                    + "[killed after %d s; raise timeout_seconds, or use background]"
                            .formatted(call.timeout().toSeconds()));
        }
        return output + "[exit code " + end.exitCode() + "]";
    }

    private String writeFile(WriteFile call) throws IOException {
        byte[] bytes = call.base64() ? decode(call.content()) : call.content().getBytes(UTF_8);
        files(call).write(call.path(), new ByteArrayInputStream(bytes));
        return "Wrote %d bytes to %s".formatted(bytes.length, call.path());
    }

    private ContainerFiles files(Inside call) {
        return sandboxes.running(call.sandbox()).files("");
    }

    private static byte[] decode(String base64) {
        try {
            return Base64.getDecoder().decode(base64.replaceAll("\\s", ""));
        } catch (IllegalArgumentException e) {
            throw new RametException(RametException.Kind.INVALID, "the content is not base64: " + e.getMessage(), e);
        }
    }

    private static String lines(String text) {
        return text.isEmpty() || text.endsWith("\n") ? text : text + "\n";
    }
}
