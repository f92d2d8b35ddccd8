package dev.ramet.http.internal.v1;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.api.vm.Vm;
import dev.ramet.support.Captured;
import dev.ramet.support.CommandEnd;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs commands in a container. */
final class CommandRoutes {
    private static final int MAX_STREAM_BYTES = 4 << 20;
    private static final int USUAL_TIMEOUT_SECONDS = 600;
    private static final int MAX_TIMEOUT_SECONDS = 86_400;
    private static final TerminalSize FIRST_SIZE = new TerminalSize(24, 80);

    private record Command(
            List<String> command,
            Map<String, String> environment,
            @Nullable String workingDirectory,
            @Nullable String user,
            @Nullable String input,
            @Nullable Integer timeoutSeconds) {}

    private record Piece(Output.Stream stream, ByteBuffer data) {}

    private CommandRoutes() {}

    static void addTo(Routes routes) {
        routes.on("POST /vms/{vm}/exec", CommandRoutes::run);
        routes.on("GET /vms/{vm}/exec?command&terminal&environment&working_directory&user", CommandRoutes::attach);
    }

    private static void run(Call call) throws IOException {
        Command asked = call.body(Command.class);
        Duration timeout = Duration.ofSeconds(Bodies.within(
                "timeout_seconds", asked.timeoutSeconds(), 1, MAX_TIMEOUT_SECONDS, USUAL_TIMEOUT_SECONDS));
        byte[] input = requireNonNullElse(asked.input(), "").getBytes(UTF_8);
        ProcessSpec process = processOf(asked.command())
                .withEnvironment(Bodies.variables(asked.environment()))
                .withWorkingDirectory(requireNonNullElse(asked.workingDirectory(), ""))
                .withUser(requireNonNullElse(asked.user(), ""))
                .withInput(input.length > 0);
        Vm vm = call.vm();
        Supplier<Attachment> command = () -> vm.exec(process, Vm.Place.CONTAINER);
        if (call.wantsLines()) {
            JsonLines.send(
                    call,
                    lines -> lines.add(CommandEnd.await(
                            command, input, timeout, piece -> lines.add(new Piece(piece.stream(), piece.bytes())))));
        } else {
            call.reply(200, Captured.of(command, input, timeout, MAX_STREAM_BYTES));
        }
    }

    private static void attach(Call call) {
        boolean hasTerminal = call.flag("terminal");
        List<String> environment = call.texts("environment");
        if (!environment.stream().allMatch(entry -> entry.indexOf('=') > 0)) {
            throw RametException.invalid("each environment must be NAME=VALUE");
        }
        ProcessSpec process = processOf(call.texts("command"))
                .withEnvironment(
                        Stream.concat(Stream.of("TERM=xterm-256color").filter(_ -> hasTerminal), environment.stream())
                                .toList())
                .withWorkingDirectory(call.text("working_directory").orElse(""))
                .withUser(call.text("user").orElse(""))
                .withTerminal(hasTerminal ? FIRST_SIZE : null)
                .withInput(true);
        Vm vm = call.vm();
        CommandSocket socket = new CommandSocket(call);
        call.exchange().upgrade(socket);
        socket.serve(() -> vm.exec(process, Vm.Place.CONTAINER));
    }

    private static ProcessSpec processOf(List<String> arguments) {
        if (arguments.isEmpty()) {
            throw RametException.invalid("command is missing or empty");
        }
        return ProcessSpec.of(arguments);
    }
}
