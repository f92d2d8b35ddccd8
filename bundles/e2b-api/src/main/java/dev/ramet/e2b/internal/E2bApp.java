package dev.ramet.e2b.internal;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.service.Images;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.e2b.internal.control.ControlPlane;
import dev.ramet.e2b.internal.envd.SandboxTraffic;
import dev.ramet.e2b.internal.sandbox.Sandboxes;
import dev.ramet.e2b.internal.sandbox.Templates;
import dev.ramet.e2b.internal.wire.Wire;
import dev.ramet.support.Folders;
import dev.ramet.support.http.Exchange;
import dev.ramet.support.http.HttpApp;
import dev.ramet.support.http.HttpError;
import dev.ramet.support.http.SandboxAddress;
import dev.ramet.support.service.MovableSandboxes;
import dev.ramet.support.service.Tenants;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** E2B's API on the daemon's HTTP servers. Little else of this bundle is loaded until there is a request or a stored sandbox. */
@Component(immediate = true, property = "service.ranking:Integer=10")
public final class E2bApp implements HttpApp, MovableSandboxes {
    private static final Pattern CONTROL_PATH =
            Pattern.compile("(/v[23]|/unstable)?/(sandboxes|snapshots|templates|volumes|secrets)(/.*)?");

    private record Parts(Sandboxes sandboxes, ControlPlane control, SandboxTraffic traffic) {}

    private final Tenants tenants;
    private final Images images;
    private final Snapshots snapshots;
    private final Home home;
    private final Path folder;
    private @Nullable Parts parts;
    private boolean closed;

    @Activate
    public E2bApp(
            @Reference Tenants tenants, @Reference Images images, @Reference Snapshots snapshots, @Reference Home home)
            throws IOException {
        this.tenants = tenants;
        this.images = images;
        this.snapshots = snapshots;
        this.home = home;
        folder = home.state().resolve("e2b");
        if (!Folders.list(folder).isEmpty()) {
            Thread.startVirtualThread(this::parts);
        }
    }

    @Deactivate
    synchronized void close() {
        closed = true;
        if (parts != null) {
            parts.traffic().close();
            parts.sandboxes().close();
        }
    }

    @Override
    public boolean handle(Exchange exchange) throws IOException {
        Optional<SandboxAddress> address = SandboxAddress.of(exchange);
        try {
            if (address.isPresent()) {
                parts().traffic().handle(exchange, address.get());
            } else if (exchange.path().equals("/files")) {
                parts().traffic().handleUnaddressed(exchange);
            } else if (CONTROL_PATH.matcher(exchange.path()).matches()) {
                parts().control().handle(exchange);
            } else {
                return false;
            }
        } catch (RametException e) {
            refuse(exchange, HttpError.of(e));
        } catch (HttpError e) {
            refuse(exchange, e);
        }
        return true;
    }

    @Override
    public List<Summary> list() {
        return parts().sandboxes().list();
    }

    @Override
    public void handOver(String id, Consumer<Packed> carrier) {
        parts().sandboxes().handOver(id, carrier);
    }

    @Override
    public void takeOver(String record, Runnable arrival) {
        parts().sandboxes().takeOver(record, arrival);
    }

    @Override
    public void discard(String id) {
        parts().sandboxes().discard(id);
    }

    private static void refuse(Exchange exchange, HttpError error) throws IOException {
        Wire.reply(exchange, error.status(), Wire.error(error.status(), error.getMessage()));
    }

    private synchronized Parts parts() {
        if (closed) {
            throw RametException.unavailable("E2B's API has been stopped");
        }
        if (parts == null) {
            Sandboxes sandboxes = new Sandboxes(folder, tenants, new Templates(images, home));
            parts = new Parts(
                    sandboxes, new ControlPlane(sandboxes, tenants, snapshots), new SandboxTraffic(sandboxes));
        }
        return parts;
    }
}
