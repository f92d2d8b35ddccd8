package dev.ramet.docker.internal.http;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentLengthStrategy;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.MessageConstraintException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.DefaultContentLengthStrategy;
import org.apache.hc.core5.http.impl.io.ChunkedInputStream;
import org.apache.hc.core5.http.impl.io.ChunkedOutputStream;
import org.apache.hc.core5.http.impl.io.ContentLengthInputStream;
import org.apache.hc.core5.http.impl.io.DefaultHttpRequestParser;
import org.apache.hc.core5.http.impl.io.DefaultHttpResponseWriter;
import org.apache.hc.core5.http.impl.io.IdentityInputStream;
import org.apache.hc.core5.http.impl.io.SessionInputBufferImpl;
import org.apache.hc.core5.http.impl.io.SessionOutputBufferImpl;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;

/** One client's socket, on which it sends one request after another. */
public final class Connection {
    private static final Logger LOG = System.getLogger(Connection.class.getName());
    private static final int BUFFER_BYTES = 64 * 1024;
    private static final Http1Config LIMITS = Http1Config.custom()
            .setMaxLineLength(64 * 1024)
            .setMaxHeaderCount(100)
            .setMaxEmptyLineCount(4)
            .build();

    private final SessionInputBufferImpl inBuffer = new SessionInputBufferImpl(BUFFER_BYTES, LIMITS.getMaxLineLength());
    private final SessionOutputBufferImpl outBuffer = new SessionOutputBufferImpl(BUFFER_BYTES);
    private final SocketChannel socket;
    private final InputStream in;
    private final OutputStream out;

    public Connection(SocketChannel socket) {
        this.socket = socket;
        in = Channels.newInputStream(socket);
        out = Channels.newOutputStream(socket);
    }

    /** Returns when the connection is to be closed. */
    public void serve(Router router) {
        try {
            try {
                while (answerOne(router)) {
                    // It is kept alive.
                }
            } catch (HttpException | MessageConstraintException e) {
                Exchange.refuse(this, RametException.invalid("the request is malformed: " + e.getMessage()));
            }
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "a Docker client went away", e);
        }
    }

    private boolean answerOne(Router router) throws IOException, HttpException {
        ClassicHttpRequest head = new DefaultHttpRequestParser(LIMITS).parse(inBuffer, in);
        if (head == null) {
            return false;
        }
        if (head.containsHeader("Expect")) {
            send(new BasicClassicHttpResponse(100), new byte[0]);
        }
        long length = DefaultContentLengthStrategy.INSTANCE.determineLength(head);
        InputStream body = length == ContentLengthStrategy.CHUNKED
                ? new ChunkedInputStream(inBuffer, in, LIMITS)
                : new ContentLengthInputStream(inBuffer, in, Math.max(0, length));
        Exchange exchange = new Exchange(this, head, body);
        try {
            router.answer(exchange);
        } catch (RametException e) {
            exchange.fail(e);
        } catch (IOException e) {
            exchange.fail(new RametException(String.valueOf(e.getMessage()), e));
        } catch (RuntimeException e) {
            LOG.log(Level.ERROR, "in " + head.getMethod() + " " + head.getPath(), e);
            exchange.fail(new RametException("Ramet failed: " + e + "; daemon.log has more", e));
        }
        return exchange.finish();
    }

    void send(ClassicHttpResponse head, byte[] body) throws IOException {
        try {
            new DefaultHttpResponseWriter().write(head, outBuffer, out);
        } catch (HttpException e) {
            throw new IOException(e);
        }
        outBuffer.write(body, out);
        outBuffer.flush(out);
    }

    ChunkedOutputStream chunks() {
        return new ChunkedOutputStream(outBuffer, out, BUFFER_BYTES);
    }

    InputStream rawInput() {
        return new IdentityInputStream(inBuffer, in);
    }

    OutputStream rawOutput() {
        return new HijackedOutput(socket);
    }
}
