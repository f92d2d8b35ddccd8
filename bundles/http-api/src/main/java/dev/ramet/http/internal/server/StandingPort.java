package dev.ramet.http.internal.server;

import dev.ramet.api.RametException;
import dev.ramet.support.StoredFormat;
import dev.ramet.support.service.HttpServers.Site;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The API's loopback port. Clients have it in their variables, so once a daemon has opened it, later daemons listen there too. */
final class StandingPort implements AutoCloseable {
    private static final Logger LOG = System.getLogger(StandingPort.class.getName());
    private static final StoredFormat<Stored> FORMAT = StoredFormat.first("API's port", Stored.class);

    record Stored(int port) {}

    private final Path file;
    private final Function<BoundPort, Site> server;
    private @Nullable BoundPort reserved;
    private @Nullable Site site;

    /** Binds an earlier daemon's port at once, so that no client is refused while this daemon starts. */
    StandingPort(Path file, Function<BoundPort, Site> server) {
        this.file = file;
        this.server = server;
        try {
            reserved = Files.exists(file) ? bind() : null;
        } catch (RametException e) {
            // Reopening the port tries again, and says why it cannot.
        }
    }

    /** Serves an earlier daemon's port, in the background. */
    void reopen() {
        if (Files.exists(file)) {
            Thread.ofVirtual().name("API's port").start(() -> {
                try {
                    open();
                } catch (RametException e) {
                    LOG.log(Level.WARNING, e.getMessage() + "; delete " + file + " to get another port");
                }
            });
        }
    }

    synchronized URI open() {
        if (site == null) {
            BoundPort port = reserved == null ? bind() : reserved;
            reserved = null;
            site = server.apply(port);
            if (port.address().getPort() == 0) {
                FORMAT.write(file, new Stored(site.url().getPort()));
            }
        }
        return site.url();
    }

    /** A port that is served already is closed with the server. */
    @Override
    public synchronized void close() throws IOException {
        if (reserved != null) {
            reserved.close();
        }
    }

    private BoundPort bind() {
        int port = Files.exists(file) ? FORMAT.read(file).port() : 0;
        return BoundPort.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port));
    }
}
