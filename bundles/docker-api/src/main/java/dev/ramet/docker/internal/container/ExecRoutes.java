package dev.ramet.docker.internal.container;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.StartFailure;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.docker.internal.http.DockerError;
import dev.ramet.docker.internal.http.Exchange;
import dev.ramet.docker.internal.http.Fields;
import dev.ramet.docker.internal.http.Router;
import dev.ramet.support.Digests;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Commands in a running container. Docker makes one, starts it and asks for its status in three requests. */
public final class ExecRoutes {
    /** Beyond these, the oldest that are not running are forgotten. */
    private static final int KEPT = 4096;

    private record Created(String id) {}

    private record Details(
            @JsonProperty("ID") String id,
            @JsonProperty("ContainerID") String containerId,
            boolean running,
            @Nullable Integer exitCode) {}

    private static final class Exec {
        final String containerId;
        final Frames frames;
        final AtomicReference<@Nullable ProcessSpec> waiting;
        volatile @Nullable Attachment running;
        volatile @Nullable TerminalSize size;
        volatile @Nullable Integer exitCode;

        Exec(String containerId, ProcessSpec process, Frames frames) {
            this.containerId = containerId;
            this.frames = frames;
            waiting = new AtomicReference<>(process);
            size = process.terminal();
        }
    }

    private final Containers containers;
    private final Map<String, Exec> byId = new LinkedHashMap<>();

    public ExecRoutes(Containers containers) {
        this.containers = containers;
    }

    public void addTo(Router router) {
        router.add("POST /containers/*/exec", this::create);
        router.add("POST /exec/*/start", this::start);
        router.add("POST /exec/*/resize", this::resize);
        router.add("GET /exec/*/json", (exchange, id) -> {
            Exec exec = get(id);
            exchange.reply(200, new Details(id, exec.containerId, exec.running != null, exec.exitCode));
        });
    }

    private void create(Exchange exchange, String name) throws IOException {
        Fields request = exchange.fields();
        ProcessSpec process = CreateRoute.process(
                request, request.flag("AttachStdin"), request.size("ConsoleSize"), request.flag("Privileged"));
        Frames frames =
                new Frames(process.terminal() != null, request.flag("AttachStdout"), request.flag("AttachStderr"));
        request.ignore("DetachKeys", "Detach", "Container", "containerId");
        request.refuseTheRest();
        if (process.arguments().isEmpty()) {
            throw DockerError.invalid("No exec command specified");
        }
        exchange.reply(201, new Created(add(new Exec(reachable(name).info().id(), process, frames))));
    }

    private void start(Exchange exchange, String id) throws IOException {
        Exec exec = get(id);
        Fields request = exchange.fields();
        if (request.has("ConsoleSize")) {
            exec.size = request.size("ConsoleSize");
        }
        Vm vm = reachable(exec.containerId).vm();
        ProcessSpec asked = exec.waiting.getAndSet(null);
        if (asked == null) {
            throw DockerError.conflict("exec " + id + " has already been started");
        }
        if (request.flag("Detach")) {
            vm.execDetached(asked, Vm.Place.CONTAINER);
            exchange.reply(200);
            return;
        }
        try (Attachment command = vm.exec(sized(asked, exec.size), Vm.Place.CONTAINER)) {
            exec.running = command;
            relay(exec, command, asked.input(), exchange.hijack(exec.frames.contentType()));
        } catch (StartFailure e) {
            exec.exitCode = e.status();
            ByteBuffer reason = ByteBuffer.wrap((LifeRoutes.explain(e) + "\r\n").getBytes(UTF_8));
            exec.frames.write(
                    new Output(Output.Stream.STDERR, reason),
                    exchange.hijack(exec.frames.contentType()).out());
        } finally {
            exec.running = null;
        }
    }

    /** As in Docker, a command outlives its client, unless it has a terminal that is then hung up. */
    private static void relay(Exec exec, Attachment command, boolean input, Exchange.Duplex client) throws IOException {
        AtomicLong offset = new AtomicLong();
        Runnable atEnd = exec.frames.terminal() ? () -> {} : command::closeInput;
        try (Closeable _ = input
                ? Frames.pumpInput(client.in(), bytes -> command.write(offset.getAndAdd(bytes.length), bytes), atEnd)
                : null) {
            try {
                exec.frames.copy(command, client.out());
            } catch (IOException gone) {
                if (exec.frames.terminal()) {
                    return;
                }
                exec.frames.copy(command, OutputStream.nullOutputStream());
            }
            exec.exitCode = Container.LOST_STATUS;
            exec.exitCode = command.exitStatus();
        }
    }

    private void resize(Exchange exchange, String id) throws IOException {
        Exec exec = get(id);
        TerminalSize size = exchange.query().terminalSize();
        exec.size = size;
        Optional.ofNullable(exec.running).ifPresent(command -> command.resize(size));
        exchange.reply(200);
    }

    private Container reachable(String name) {
        Container container = containers.get(name).requireRunning();
        if (container.info().status() == VmInfo.Status.PAUSED) {
            throw DockerError.conflict("container " + name + " is paused; unpause it first");
        }
        return container;
    }

    private static ProcessSpec sized(ProcessSpec asked, @Nullable TerminalSize size) {
        return new ProcessSpec(
                asked.arguments(),
                asked.environment(),
                asked.workingDirectory(),
                asked.user(),
                asked.terminal() == null ? null : size,
                asked.input(),
                asked.privileged());
    }

    private synchronized String add(Exec exec) {
        String id = Digests.hex(Digests.of(UUID.randomUUID().toString().getBytes(UTF_8)));
        if (byId.size() >= KEPT) {
            byId.keySet().stream()
                    .filter(old -> get(old).running == null)
                    .findFirst()
                    .ifPresent(byId::remove);
        }
        byId.put(id, exec);
        return id;
    }

    private synchronized Exec get(String id) {
        return Optional.ofNullable(byId.get(id)).orElseThrow(() -> DockerError.missing("No such exec instance: " + id));
    }
}
