package dev.ramet.daemon.internal;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.client.CommandHandler;
import dev.ramet.api.client.SettingsFiles;
import dev.ramet.linux.OwnerSocket;
import dev.ramet.support.Changes;
import dev.ramet.support.Descriptors;
import dev.ramet.support.RawText;
import dev.ramet.support.Timeouts;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;
import org.osgi.service.condition.Condition;

/**
 * Listens on {@code daemon.sock} for the home's owner. The socket stays while the commands' bundle, or one beneath it,
 * is replaced: commands under way are then cut off and resumed by their clients, and new ones wait.
 */
@Component(service = {})
public final class ClientServer {
    private static final Logger LOG = System.getLogger(ClientServer.class.getName());
    private static final Duration HANDLER_TIMEOUT = Timeouts.seconds(10);
    private static final int FAILED = 125;

    /** A handler, and the commands that it is running. */
    private record Binding(CommandHandler handler, Set<Thread> commands, AtomicBoolean leaving) {}

    private final Path path;
    private final SettingsFiles settings;
    private final String build;
    private final OwnerSocket socket;
    private final Changes changes = new Changes(this);
    private final IdleCollector collector = new IdleCollector();
    private final List<Binding> bindings = new CopyOnWriteArrayList<>();

    /** The launcher registers the condition once every bundle has started. */
    @Activate
    public ClientServer(
            @Reference Home home,
            @Reference SettingsFiles settings,
            @Reference(target = "(osgi.condition.id=ramet.started)") Condition started)
            throws IOException {
        this.settings = settings;
        build = Files.readString(home.libexec().resolveSibling("lib/build")).strip();
        path = home.state().resolve("daemon.sock");
        socket = new OwnerSocket(path);
        socket.start(this::serve);
        ServiceManager.announceReady();
    }

    @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
    synchronized void bindHandler(CommandHandler handler) {
        bindings.add(new Binding(handler, ConcurrentHashMap.newKeySet(), new AtomicBoolean()));
        changes.announce();
    }

    void unbindHandler(CommandHandler handler) throws InterruptedException {
        for (Binding binding : bindings) {
            if (binding.handler().equals(handler)) {
                release(binding);
            }
        }
    }

    private void release(Binding old) throws InterruptedException {
        synchronized (this) {
            bindings.remove(old);
        }
        old.leaving().set(true);
        old.commands().forEach(Thread::interrupt);
        for (Thread command : old.commands()) {
            command.join(HANDLER_TIMEOUT);
        }
    }

    @Deactivate
    void close() throws IOException, InterruptedException {
        socket.close();
        collector.close();
        for (Binding binding : bindings) {
            release(binding);
        }
    }

    private void serve(SocketChannel client) {
        try (Connection connection = new Connection(client)) {
            int status = run(connection);
            if (status != CommandHandler.NO_STATUS) {
                connection.send(MessageType.STATUS, Connection.number(status));
                connection.send(MessageType.DONE, ByteBuffer.allocate(0));
            }
        } catch (IOException | RametException | BufferUnderflowException e) {
            LOG.log(Level.DEBUG, "a client went away", e);
        } catch (IllegalStateException e) {
            LOG.log(Level.INFO, "a command arrived as the framework stopped: " + e.getMessage());
        } finally {
            collector.commandEnded();
        }
    }

    private int run(Connection connection) throws IOException {
        try {
            Start start = Start.parse(connection.receive().body());
            Descriptors.require(2);
            // Neither an upgrade nor a broken settings file may keep anyone from ending the daemon.
            if (start.arguments().isEmpty() || !start.arguments().getFirst().equals("daemon")) {
                requireSameBuild(start);
                settings.refresh().forEach(warning -> say(connection, warning));
            }
            Optional<Binding> binding = enter(start.arguments());
            if (binding.isEmpty() && !start.resumed()) {
                throw RametException.unavailable(
                        "the bundle dev.ramet.core, or another that this command needs, is not running; see \"ramet shell lb\", and daemon.log in "
                                + path.getParent());
            }
            // A client whose command is still running in a VM asks again, for as long as it takes.
            return binding.map(found -> run(connection, start, found)).orElse(CommandHandler.NO_STATUS);
        } catch (RametException e) {
            say(connection, String.valueOf(e.getMessage()));
            return FAILED;
        }
    }

    /** A client that resumes its command has outlived an upgrade, and must be let back to its VM. */
    private void requireSameBuild(Start start) {
        if (!start.resumed() && !start.build().equals(build)) {
            throw RametException.unavailable("""
                    this client is of build %s, but the running daemon is of build %s
                    Fix: run "ramet daemon stop", or restart the service; VMs keep running""".formatted(start.build(), build));
        }
    }

    private static int run(Connection connection, Start start, Binding current) {
        Thread command = Thread.currentThread();
        Session session = new Session(connection, start, current.leaving()::get);
        Thread.ofVirtual().name("client reader").start(() -> {
            session.receiveAll();
            command.interrupt();
        });
        try {
            connection.send(MessageType.BEGUN, ByteBuffer.allocate(0));
            return current.handler().run(start.arguments(), session);
        } finally {
            current.commands().remove(command);
        }
    }

    private synchronized Optional<Binding> enter(List<String> arguments) {
        changes.await(() -> find(arguments).isPresent(), HANDLER_TIMEOUT);
        Optional<Binding> found = find(arguments);
        found.ifPresent(binding -> binding.commands().add(Thread.currentThread()));
        return found;
    }

    private Optional<Binding> find(List<String> arguments) {
        return bindings.stream()
                .filter(binding -> binding.handler().accepts(arguments))
                .findFirst();
    }

    private static void say(Connection connection, String message) {
        connection.sendStream(MessageType.NOTICE, ByteBuffer.wrap(RawText.encode("ramet: " + message + "\n")));
    }
}
