package dev.ramet.http.internal.server;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.ManagedSelector;
import org.eclipse.jetty.io.SelectorManager;
import org.eclipse.jetty.io.SocketChannelEndPoint;
import org.eclipse.jetty.server.AbstractConnector;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.Server;

/** Serves connections that were accepted elsewhere. So the owner's socket can listen, and check its peers, before Jetty is loaded. */
final class HandedOverConnector extends AbstractConnector {
    private final Map<SelectableChannel, CountDownLatch> served = new ConcurrentHashMap<>();
    private final SelectorManager selectors;

    HandedOverConnector(Server server, ConnectionFactory protocol) {
        super(server, null, null, null, 0, protocol);
        selectors = new SelectorManager(getExecutor(), getScheduler(), 1) {
            @Override
            protected EndPoint newEndPoint(SelectableChannel channel, ManagedSelector selector, SelectionKey key) {
                SocketChannelEndPoint end =
                        new SocketChannelEndPoint((SocketChannel) channel, selector, key, getScheduler()) {
                            @Override
                            public void onClose(Throwable cause) {
                                super.onClose(cause);
                                Optional.ofNullable(served.get(channel)).ifPresent(CountDownLatch::countDown);
                            }
                        };
                end.setIdleTimeout(getIdleTimeout());
                return end;
            }

            @Override
            public Connection newConnection(SelectableChannel channel, EndPoint end, Object attachment) {
                return protocol.newConnection(HandedOverConnector.this, end);
            }
        };
        addBean(selectors, true);
    }

    /** Returns once the connection has ended. */
    void serve(SocketChannel client) throws IOException {
        CountDownLatch ended = new CountDownLatch(1);
        served.put(client, ended);
        try {
            selectors.accept(client.configureBlocking(false));
            ended.await();
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        } finally {
            served.remove(client);
        }
    }

    @Override
    protected void accept(int acceptor) {
        throw new IllegalStateException("it has no acceptors");
    }

    @Override
    public Object getTransport() {
        return selectors;
    }
}
