package dev.ramet.core.internal.egress;

import dev.ramet.api.network.Egress;
import dev.ramet.core.internal.network.Router;
import dev.ramet.linux.UnixSockets;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;

/** Gives each VM whose egress is restricted a warden, for as long as its gate and this bundle last. */
@Component(service = Wardens.class)
public final class Wardens {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);

    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

    @Deactivate
    void close() {
        threads.shutdownNow();
    }

    /** Returns once it is connected, so that the guest's first query is answered. */
    public void watch(Path folder, Egress policy, Consumer<String> refusals, BooleanSupplier ended) {
        Optional<SocketChannel> first = policy.deny() ? connect(folder) : Optional.empty();
        if (first.isEmpty()) {
            return;
        }
        threads.execute(() -> {
            // The gate hangs up on a daemon that has stood still for long.
            for (Optional<SocketChannel> gate = first; gate.isPresent(); gate = connect(folder)) {
                try (SocketChannel socket = gate.get()) {
                    new Warden(socket, policy.allowed(), refusals).serve();
                } catch (IOException e) {
                    LockSupport.parkNanos(RETRY_PAUSE.toNanos());
                }
                if (Thread.currentThread().isInterrupted() || ended.getAsBoolean()) {
                    return;
                }
            }
        });
    }

    private static Optional<SocketChannel> connect(Path folder) {
        try {
            return Optional.of(UnixSockets.connect(folder.resolve(Router.WARDEN_SOCKET)));
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
