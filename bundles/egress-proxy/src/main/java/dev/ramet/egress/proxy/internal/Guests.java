package dev.ramet.egress.proxy.internal;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CountDownLatch;
import javax.net.ssl.SSLEngine;
import org.eclipse.jetty.alpn.server.ALPNServerConnectionFactory;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.http2.server.HTTP2ServerConnectionFactory;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.ManagedSelector;
import org.eclipse.jetty.io.SelectorManager;
import org.eclipse.jetty.io.SocketChannelEndPoint;
import org.eclipse.jetty.io.ssl.SslConnection;
import org.eclipse.jetty.server.AbstractConnector;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;

/** Serves the connections that gates hand over, each with a certificate of its own. */
final class Guests extends AbstractConnector {
    private record Arrival(GuestEnd guest, SSLEngine tls, CountDownLatch ended) {}

    private static final class GuestEndPoint extends SocketChannelEndPoint {
        private final Arrival arrival;

        GuestEndPoint(SocketChannel channel, ManagedSelector selector, SelectionKey key, Guests connector) {
            super(channel, selector, key, connector.getScheduler());
            arrival = (Arrival) key.attachment();
            setIdleTimeout(connector.getIdleTimeout());
        }

        @Override
        public void onClose(Throwable cause) {
            super.onClose(cause);
            arrival.ended().countDown();
        }
    }

    private final SelectorManager selectors;

    Guests(Server server) {
        super(server, null, null, null, 0, protocols());
        selectors = new SelectorManager(getExecutor(), getScheduler(), ProxyService.SELECTORS) {
            @Override
            protected EndPoint newEndPoint(SelectableChannel channel, ManagedSelector selector, SelectionKey key) {
                return new GuestEndPoint((SocketChannel) channel, selector, key, Guests.this);
            }

            @Override
            public Connection newConnection(SelectableChannel channel, EndPoint end, Object arrival) {
                SslConnection secure =
                        new SslConnection(getByteBufferPool(), getExecutor(), null, end, ((Arrival) arrival).tls());
                EndPoint plain = secure.getSslEndPoint();
                plain.setConnection(getDefaultConnectionFactory().newConnection(Guests.this, plain));
                return secure;
            }
        };
        addBean(selectors, true);
    }

    static GuestEnd of(Request request) {
        EndPoint.Wrapper plain = (EndPoint.Wrapper)
                request.getConnectionMetaData().getConnection().getEndPoint();
        return ((GuestEndPoint) plain.unwrap()).arrival.guest();
    }

    /** Returns once the connection has ended. */
    void serve(SocketChannel channel, GuestEnd guest, SSLEngine tls) throws IOException {
        Arrival arrival = new Arrival(guest, tls, new CountDownLatch(1));
        tls.setUseClientMode(false);
        selectors.accept(channel.configureBlocking(false), arrival);
        try {
            arrival.ended().await();
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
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

    private static ConnectionFactory[] protocols() {
        HttpConfiguration settings = new HttpConfiguration();
        settings.setSendServerVersion(false);
        settings.setSendDateHeader(false);
        settings.setRequestHeaderSize(RequestReader.MAX_HEAD_BYTES);
        settings.setMaxResponseHeaderSize(Substitution.MAX_HEADERS_BYTES);
        // A path is passed on as it is, for the server to judge.
        settings.setUriCompliance(UriCompliance.UNSAFE);
        HTTP2ServerConnectionFactory second = new HTTP2ServerConnectionFactory(settings);
        second.setConnectProtocolEnabled(false);
        ALPNServerConnectionFactory choice = new ALPNServerConnectionFactory("h2", "http/1.1");
        choice.setDefaultProtocol("http/1.1");
        return new ConnectionFactory[] {choice, second, new HttpConnectionFactory(settings)};
    }
}
