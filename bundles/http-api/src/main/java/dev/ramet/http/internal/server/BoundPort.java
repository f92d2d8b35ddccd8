package dev.ramet.http.internal.server;

import dev.ramet.api.RametException;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;

/** A TCP port that Jetty does not serve yet. Clients wait in its queue. */
record BoundPort(InetSocketAddress address, ServerSocketChannel channel) implements AutoCloseable {
    static final int MAX_CONNECTIONS = 4096;

    static BoundPort bind(InetSocketAddress address) {
        try (Undo undo = new Undo()) {
            ServerSocketChannel channel = ServerSocketChannel.open();
            undo.add(channel);
            channel.bind(address, MAX_CONNECTIONS);
            undo.keep();
            return new BoundPort(address, channel);
        } catch (IOException e) {
            throw RametException.cannot("listen on " + address.getHostString() + ":" + address.getPort(), e);
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
