package dev.ramet.core.internal.egress;

import dev.ramet.api.RametException;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.service.Event;
import dev.ramet.core.internal.network.Router;
import dev.ramet.linux.UnixSockets;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Gives each VM that has an egress policy or secrets a warden, for as long as its gate and this bundle last. */
@Component(service = Wardens.class)
public final class Wardens {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);

    /** A running VM. Its spec is asked for at each use, since rules change, and a spare is given its secrets when it is taken. */
    public record Ward(
            Path folder, Supplier<NetworkSpec> spec, BiConsumer<Event.Kind, String> events, BooleanSupplier hasEnded) {}

    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final Map<Path, Warden> wardens = new ConcurrentHashMap<>();
    private final SecretStore secrets;
    private final HttpServices http;

    @Activate
    public Wardens(@Reference SecretStore secrets, @Reference HttpServices http) {
        this.secrets = secrets;
        this.http = http;
    }

    @Deactivate
    void close() {
        threads.shutdownNow();
    }

    /** Returns once it is connected, so that the guest's first query is answered. */
    public void watch(Ward vm) {
        if (vm.spec().get().needsWarden()) {
            start(vm);
        }
    }

    /** Has the gate follow the policy that the VM's spec has now. */
    public void followPolicy(Ward vm, boolean endsConnections) {
        Optional.ofNullable(wardens.get(vm.folder()))
                .or(() -> start(vm))
                .orElseThrow(() -> new RametException("the VM's gate has ended; restart the VM"))
                .followPolicy(endsConnections);
    }

    private Optional<Warden> start(Ward vm) {
        SocketChannel gate;
        try {
            gate = UnixSockets.connect(vm.folder().resolve(Router.WARDEN_SOCKET));
        } catch (IOException e) {
            return Optional.empty();
        }
        Warden warden = new Warden(
                gate,
                () -> vm.spec().get().egress(),
                new Reports(vm.events()),
                new Interceptions(vm.folder(), () -> vm.spec().get().secrets(), secrets, http::proxy),
                http::plain);
        wardens.put(vm.folder(), warden);
        threads.execute(() -> {
            try {
                warden.serve();
            } finally {
                wardens.remove(vm.folder(), warden);
            }
            // The gate hangs up on a daemon that has stood still for long.
            LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            if (!Thread.currentThread().isInterrupted()
                    && !vm.hasEnded().getAsBoolean()
                    && !wardens.containsKey(vm.folder())) {
                start(vm);
            }
        });
        return Optional.of(warden);
    }
}
