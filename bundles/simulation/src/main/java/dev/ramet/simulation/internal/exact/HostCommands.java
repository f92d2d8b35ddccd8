package dev.ramet.simulation.internal.exact;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.Output;
import dev.ramet.simulation.internal.run.Command;
import dev.ramet.simulation.internal.run.ThreadedCommand;
import dev.ramet.simulation.internal.run.WallClock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Runs checks on the host, while the machine stands still. They cannot reach the system. One that tries would report a violation
 * that is none, so the variables for its ports lead to a socket that only notes the attempt.
 */
final class HostCommands implements AutoCloseable {
    private final GroupSpec system;
    private final Caller caller;
    private final AtomicBoolean reached = new AtomicBoolean();
    private @Nullable Thread trap;
    private int trapPort;

    HostCommands(GroupSpec system, Caller caller) {
        this.system = system;
        this.caller = caller;
    }

    Command start(List<String> arguments, Map<String, String> variables, Command.Listener listener) {
        Map<String, String> all = new HashMap<>(caller.environment());
        all.putAll(variables);
        for (GroupSpec.Service service : system.services()) {
            service.vm()
                    .ports()
                    .forEach(port -> all.put(
                            Command.variableFor(service.name(), port), PublishedPort.LOOPBACK + ":" + trapPort()));
        }
        return new ThreadedCommand(arguments, system.directory(), all, new WallClock(), new Command.Listener() {
            @Override
            public void printed(Output output) {
                listener.printed(output);
            }

            @Override
            public void exited(int status) {
                if (reached.get()) {
                    failed(
                            RametException.invalid(
                                    "it runs on the host and calls the system, which an exact run does not allow; give it a \"service\" to run in"));
                }
                listener.exited(status);
            }

            @Override
            public void failed(RuntimeException cause) {
                listener.failed(cause);
            }
        });
    }

    private int trapPort() {
        if (trap == null) {
            try {
                ServerSocket socket = new ServerSocket(0, 0, InetAddress.ofLiteral(PublishedPort.LOOPBACK));
                trapPort = socket.getLocalPort();
                trap = Thread.ofVirtual().name("simulation trap").start(() -> noteCalls(socket));
            } catch (IOException e) {
                throw RametException.cannot("prepare a check", e);
            }
        }
        return trapPort;
    }

    private void noteCalls(ServerSocket socket) {
        try (socket) {
            while (true) {
                try (Socket _ = socket.accept()) {
                    reached.set(true);
                }
            }
        } catch (IOException e) {
            // The run is over.
        }
    }

    @Override
    public void close() {
        Optional.ofNullable(trap).ifPresent(Thread::interrupt);
    }
}
