package dev.ramet.docker.internal.container;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.StartFailure;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.api.vm.Vm;
import dev.ramet.docker.internal.http.Exchange;
import dev.ramet.support.DetachKeys;
import dev.ramet.support.Digests;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** A command in a container, from its creation to its exit status. */
final class Exec {
    /** Docker's status for a command that could not be started, where the guest has given none. */
    private static final int NOT_STARTED = 126;

    @JsonInclude(JsonInclude.Include.NON_NULL)
    private record ProcessConfig(
            @JsonProperty("tty") boolean terminal,
            @JsonProperty("entrypoint") String program,
            @JsonProperty("arguments") List<String> arguments,
            @JsonProperty("privileged") boolean privileged,
            @JsonProperty("user") @Nullable String user) {}

    /** The {@code Pid} is that in the VM. */
    record Details(
            @JsonProperty("ID") String id,
            @JsonProperty("ContainerID") String containerId,
            boolean running,
            @Nullable Integer exitCode,
            int pid,
            ProcessConfig processConfig,
            boolean openStdin,
            boolean openStdout,
            boolean openStderr) {}

    private final String id =
            Digests.hex(Digests.of(UUID.randomUUID().toString().getBytes(UTF_8)));
    private final String containerId;
    private final String user;
    private final ProcessSpec process;
    private final boolean stdout;
    private final boolean stderr;
    private final DetachKeys keys;
    private final ObjIntConsumer<Exec> whenEnded;
    private boolean started;
    private int pid;
    private @Nullable Attachment command;
    private @Nullable TerminalSize size;
    private @Nullable Integer exitCode;

    Exec(
            Container container,
            ProcessSpec process,
            boolean stdout,
            boolean stderr,
            DetachKeys keys,
            ObjIntConsumer<Exec> whenEnded) {
        this.keys = keys;
        this.whenEnded = whenEnded;
        this.process = process;
        this.stdout = stdout;
        this.stderr = stderr;
        containerId = container.info().id();
        user = process.user().isEmpty() ? container.spec().workload().process().user() : process.user();
        size = process.terminal();
    }

    String id() {
        return id;
    }

    /** Without its arguments, which may be secret. */
    String program() {
        return process.arguments().getFirst();
    }

    String containerId() {
        return containerId;
    }

    synchronized boolean isRunning() {
        return started && exitCode == null;
    }

    synchronized boolean isOver() {
        return exitCode != null;
    }

    synchronized Details details() {
        List<String> words = process.arguments();
        return new Details(
                id,
                containerId,
                isRunning(),
                exitCode,
                pid,
                new ProcessConfig(
                        hasTerminal(),
                        words.getFirst(),
                        words.subList(1, words.size()),
                        process.privileged(),
                        user.isEmpty() ? null : user),
                process.input(),
                stdout,
                stderr);
    }

    synchronized void resize(TerminalSize changed) {
        size = changed;
        if (command != null && hasTerminal()) {
            command.resize(changed);
        }
    }

    /** Returns once it runs. It is watched for its status, and outlives the daemon. */
    void runDetached(Vm vm) {
        markStarted();
        Attachment running = launch(asked -> vm.execWatched(asked, Vm.Place.CONTAINER));
        Thread.ofVirtual().name("docker exec").start(() -> {
            try (running) {
                end(statusOf(running));
            }
        });
    }

    /**
     * Returns once it has ended. As in Docker, the head goes out before the command starts, and a failure to start is told on
     * standard output.
     *
     * @param bare whether the client expects a terminal's stream, with no frames
     */
    void runAttached(Vm vm, Exchange exchange, boolean bare) throws IOException {
        Frames frames = new Frames(bare, stdout, stderr);
        markStarted();
        try {
            Exchange.Duplex client = exchange.hijack(frames.contentType());
            try (Attachment running = launch(asked -> vm.exec(asked, Vm.Place.CONTAINER))) {
                relay(running, frames, client);
            } catch (RametException e) {
                String reason = e instanceof StartFailure failure ? LifeRoutes.explain(failure) : e.getMessage();
                ByteBuffer line = ByteBuffer.wrap((reason + "\r\n").getBytes(UTF_8));
                new Frames(bare, true, true).write(new Output(Output.Stream.STDOUT, line), client.out());
            }
        } finally {
            end(Container.LOST_STATUS);
        }
    }

    private synchronized void markStarted() {
        if (started) {
            throw RametException.conflict("exec " + id + " has already been started");
        }
        started = true;
    }

    private Attachment launch(Function<ProcessSpec, Attachment> start) {
        ProcessSpec asked = sized();
        try {
            Attachment running = start.apply(asked);
            synchronized (this) {
                command = running;
                pid = running.pid();
                // A client resizes as soon as it has the head.
                if (size != null && !size.equals(asked.terminal())) {
                    resize(size);
                }
            }
            return running;
        } catch (RametException e) {
            end(e instanceof StartFailure failure ? failure.status() : NOT_STARTED);
            throw e;
        }
    }

    /** As in Docker, a command outlives its client, unless it has a terminal that is then hung up. */
    private void relay(Attachment running, Frames frames, Exchange.Duplex client) throws IOException {
        AtomicLong offset = new AtomicLong();
        AtomicBoolean detached = new AtomicBoolean();
        Runnable atEnd = hasTerminal() ? () -> {} : running::closeInput;
        try (Closeable _ = process.input()
                ? Frames.pumpInput(
                        client.in(),
                        bytes -> running.write(offset.getAndAdd(bytes.length), bytes),
                        atEnd,
                        hasTerminal() ? keys : null,
                        () -> {
                            detached.set(true);
                            client.out().close();
                        })
                : null) {
            try {
                frames.copy(running, client.out());
            } catch (IOException gone) {
                if (hasTerminal() && !detached.get()) {
                    end(128 + Signals.KILL);
                    return;
                }
                frames.copy(running, OutputStream.nullOutputStream());
            }
            end(statusOf(running));
        }
    }

    private static int statusOf(Attachment running) {
        try {
            return running.exitStatus();
        } catch (RametException vmWentAway) {
            return Container.LOST_STATUS;
        }
    }

    /** The first status stands. */
    private synchronized void end(int status) {
        if (exitCode == null) {
            exitCode = status;
            whenEnded.accept(this, status);
        }
        command = null;
    }

    private boolean hasTerminal() {
        return process.terminal() != null;
    }

    private synchronized ProcessSpec sized() {
        return hasTerminal() ? process.withTerminal(size) : process;
    }
}
