package dev.ramet.e2b.internal.envd;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.KeptCommand;
import dev.ramet.api.vm.KeptCommands;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.StartFailure;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.e2b.internal.sandbox.Account;
import dev.ramet.e2b.internal.wire.Wire;
import dev.ramet.support.Deadline;
import dev.ramet.support.Undo;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The calls of {@code process.Process}: commands and terminals, which outlive their clients. */
final class ProcessService {
    private static final String BASH = "/bin/bash";
    private static final int NOT_FOUND_STATUS = 127;
    private static final int MAX_TERMINAL_SIDE = 65_535;
    private static final int MAX_TAG_LENGTH = 1024;

    private record Config(
            @Nullable String cmd,
            @Nullable List<String> args,
            @Nullable Map<String, String> envs,
            @Nullable String cwd) {}

    private record Size(int cols, int rows) {}

    private record Pty(@Nullable Size size) {
        TerminalSize terminal() {
            Size given = requireNonNullElse(size, new Size(0, 0));
            if (Math.min(given.rows(), given.cols()) < 0 || Math.max(given.rows(), given.cols()) > MAX_TERMINAL_SIDE) {
                throw RametException.invalid("a terminal has up to " + MAX_TERMINAL_SIDE + " rows and columns");
            }
            return new TerminalSize(given.rows(), given.cols());
        }
    }

    private record Start(
            @Nullable Config process,
            @Nullable Pty pty,
            @Nullable String tag,
            @Nullable Boolean stdin) {}

    private record Selector(int pid, @Nullable String tag) {}

    private record Selection(@Nullable Selector process) {}

    /** Both are in Base64. */
    private record Input(@Nullable String stdin, @Nullable String pty) {}

    private record SendInput(
            @Nullable Selector process, @Nullable Input input) {}

    private record InputEvent(
            @Nullable Selection start, @Nullable SendInput data) {}

    private record Update(
            @Nullable Selector process, @Nullable Pty pty) {}

    private record SendSignal(
            @Nullable Selector process, @Nullable String signal) {}

    private ProcessService() {}

    static JsonNode list(Target target) {
        ObjectNode answer = Wire.object();
        ArrayNode processes = answer.putArray("processes");
        for (KeptCommand command : target.vm().keptCommands().list()) {
            ObjectNode described = processes.addObject().put("pid", command.pid());
            if (!command.tag().isEmpty()) {
                described.put("tag", command.tag());
            }
            List<String> arguments = command.process().arguments();
            ObjectNode config = described
                    .putObject("config")
                    .put("cmd", arguments.getFirst())
                    .put("cwd", command.process().workingDirectory());
            arguments.stream().skip(1).forEach(config.putArray("args")::add);
            ObjectNode variables = config.putObject("envs");
            command.process().environment().stream()
                    .map(entry -> entry.split("=", 2))
                    .filter(parts -> parts.length == 2)
                    .forEach(parts -> variables.put(parts[0], parts[1]));
        }
        return answer;
    }

    /** As in E2B, the call's timeout is the command's too, even if the client leaves. */
    static JsonNode start(ConnectCall call, Target target) throws IOException {
        Start asked = call.read(Start.class);
        String tag = requireNonNullElse(asked.tag(), "");
        if (tag.length() > MAX_TAG_LENGTH) {
            throw RametException.invalid("a tag has at most " + MAX_TAG_LENGTH + " characters");
        }
        ProcessSpec process = specOf(asked, target.account());
        boolean isTimed = call.timeout().isPresent();
        target.tenant().requireDisk();
        KeptCommands commands = target.vm().keptCommands();
        try (KeptCommands.Reader reader = launch(commands, process, tag);
                Deadline deadline = call.deadline(reader::close);
                Undo unlessEnded = new Undo()) {
            if (isTimed) {
                Instant due = Instant.now().plus(call.timeout().orElseThrow());
                unlessEnded.add(() -> Thread.startVirtualThread(() -> killAt(due, target, reader.pid(), process)));
            }
            relay(call, target, reader, process.terminal() != null, deadline);
            unlessEnded.keep();
        }
        return Wire.object();
    }

    static JsonNode connect(ConnectCall call, Target target) throws IOException {
        KeptCommands commands = target.vm().keptCommands();
        int pid = pid(commands, call.read(Selection.class).process());
        boolean hasTerminal = commands.list().stream()
                .anyMatch(command -> command.pid() == pid && command.process().terminal() != null);
        try (KeptCommands.Reader reader = commands.attach(pid);
                Deadline deadline = call.deadline(reader::close)) {
            relay(call, target, reader, hasTerminal, deadline);
        }
        return Wire.object();
    }

    static JsonNode update(ConnectCall call, Target target) throws IOException {
        Update asked = call.read(Update.class);
        KeptCommands commands = target.vm().keptCommands();
        commands.resize(
                pid(commands, asked.process()),
                Wire.required("pty", asked.pty()).terminal());
        return Wire.object();
    }

    static JsonNode sendInput(ConnectCall call, Target target) throws IOException {
        SendInput asked = call.read(SendInput.class);
        KeptCommands commands = target.vm().keptCommands();
        commands.send(pid(commands, asked.process()), bytes(asked));
        return Wire.object();
    }

    static JsonNode streamInput(ConnectCall call, Target target) throws IOException {
        KeptCommands commands = target.vm().keptCommands();
        int pid = pid(
                commands,
                Wire.required("start", call.read(InputEvent.class).start()).process());
        for (Optional<InputEvent> event = call.next(InputEvent.class);
                event.isPresent();
                event = call.next(InputEvent.class)) {
            event.map(InputEvent::data).ifPresent(data -> commands.send(pid, bytes(data)));
        }
        call.send(Wire.object());
        return Wire.object();
    }

    static JsonNode closeStdin(ConnectCall call, Target target) throws IOException {
        KeptCommands commands = target.vm().keptCommands();
        commands.closeInput(pid(commands, call.read(Selection.class).process()));
        return Wire.object();
    }

    static JsonNode sendSignal(ConnectCall call, Target target) throws IOException {
        SendSignal asked = call.read(SendSignal.class);
        KeptCommands commands = target.vm().keptCommands();
        commands.signal(
                pid(commands, asked.process()),
                Signals.parse(Wire.required("signal", asked.signal()).replaceFirst("^SIGNAL_", "")));
        return Wire.object();
    }

    private static ProcessSpec specOf(Start asked, Account account) {
        Config config = Wire.required("process", asked.process());
        List<String> environment = new ArrayList<>();
        if (account.user().matches("[a-zA-Z_][^:]*")) {
            environment.addAll(List.of("USER=" + account.user(), "LOGNAME=" + account.user()));
        }
        environment.addAll(Wire.environment(config.envs()));
        return ProcessSpec.of(prepend(Wire.required("cmd", config.cmd()), Wire.texts("args", config.args())))
                .with()
                .environment(environment)
                .workingDirectory(account.resolve(requireNonNullElse(config.cwd(), "")))
                .user(account.user())
                .terminal(asked.pty() == null ? null : asked.pty().terminal())
                .input(asked.pty() != null || !Boolean.FALSE.equals(asked.stdin()))
                .build();
    }

    /** The clients ask for Bash, whatever the image has. */
    private static KeptCommands.Reader launch(KeptCommands commands, ProcessSpec process, String tag) {
        List<String> arguments = process.arguments();
        try {
            return commands.start(process, tag);
        } catch (StartFailure e) {
            if (e.status() != NOT_FOUND_STATUS || !arguments.getFirst().equals(BASH)) {
                throw e.as(RametException.Kind.INVALID);
            }
            return launch(
                    commands, process.withArguments(prepend("/bin/sh", arguments.subList(1, arguments.size()))), tag);
        }
    }

    private static List<String> prepend(String program, List<String> arguments) {
        return Stream.concat(Stream.of(program), arguments.stream()).toList();
    }

    /** Returns once the command has ended, and else throws. */
    private static void relay(
            ConnectCall call, Target target, KeptCommands.Reader reader, boolean hasTerminal, Deadline deadline)
            throws IOException {
        call.send(event("start", Wire.object().put("pid", reader.pid())));
        int status;
        try (Closeable _ = call.keepAlive(event("keepalive", Wire.object()), reader::close)) {
            for (Optional<Output> output = reader.next(); output.isPresent(); output = reader.next()) {
                ByteBuffer content = output.get().bytes();
                byte[] bytes = new byte[content.remaining()];
                content.get(bytes);
                String stream =
                        hasTerminal ? "pty" : output.get().stream().name().toLowerCase(Locale.ROOT);
                call.send(event("data", Wire.object().put(stream, bytes)));
            }
            status = reader.exitStatus();
        } finally {
            ConnectCall.requireInTime(deadline);
        }
        // The end of a sandbox kills its commands, but that is no result of theirs.
        if (status != 0 && target.hasEnded()) {
            throw ConnectError.sandboxEnded();
        }
        ObjectNode end =
                Wire.object().put("exitCode", status).put("exited", true).put("status", "exit status " + status);
        call.send(event("end", status == 0 ? end : end.put("error", "exit status " + status)));
    }

    /** It gives up once the command is gone, so that a long timeout does not keep a thread for as long. */
    private static void killAt(Instant due, Target target, int pid, ProcessSpec process) {
        List<String> arguments =
                process.arguments().subList(1, process.arguments().size());
        try {
            KeptCommands commands = target.vm().keptCommands();
            while (commands.list().stream()
                    .anyMatch(command -> command.pid() == pid
                            && command.process().arguments().stream()
                                    .skip(1)
                                    .toList()
                                    .equals(arguments))) {
                Duration left = Duration.between(Instant.now(), due);
                if (!left.isPositive()) {
                    commands.signal(pid, Signals.KILL);
                    return;
                }
                Thread.sleep(Math.min(left.toMillis() + 1, Duration.ofMinutes(1).toMillis()));
            }
        } catch (RametException | InterruptedException e) {
            // The command or its VM has gone.
        }
    }

    private static JsonNode event(String kind, ObjectNode content) {
        return Wire.object().set("event", Wire.object().set(kind, content));
    }

    private static int pid(KeptCommands commands, @Nullable Selector selector) {
        Selector given = Wire.required("process", selector);
        if (given.tag() == null) {
            return given.pid();
        }
        return commands.list().stream()
                .filter(command -> command.tag().equals(given.tag()))
                .findFirst()
                .orElseThrow(() -> RametException.notFound("no command has the tag " + given.tag()))
                .pid();
    }

    private static byte[] bytes(SendInput asked) {
        Input input = Wire.required("input", asked.input());
        try {
            return Base64.getDecoder()
                    .decode(Wire.required("stdin or pty", input.stdin() != null ? input.stdin() : input.pty()));
        } catch (IllegalArgumentException e) {
            throw RametException.invalid("the input is not in Base64");
        }
    }
}
