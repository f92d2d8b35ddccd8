package dev.ramet.support.http;

import dev.ramet.support.service.Tenant;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** One request and its answer. Every method blocks. */
@ProviderType
public interface Exchange {
    int MAX_JSON_BYTES = 1 << 20;

    String method();

    /** As it was sent, and so with its percent signs. */
    String path();

    Optional<String> header(String name);

    /** Each value of that parameter, decoded. */
    List<String> queries(String name);

    default Optional<String> query(String name) {
        return queries(name).stream().findFirst();
    }

    /** Who asks: the owner on the owner's socket, and else the bearer of the token in {@code Authorization} or the parameter {@code token}. */
    Tenant tenant();

    /**
     * Counts the request against that tenant's rate, and refuses it if that is used up. If the tenant's token ends before the request
     * does, the request's thread is interrupted. {@link #tenant} does this by itself.
     */
    void chargeTo(Tenant tenant);

    /** Reading past the limit throws an {@link HttpError}. */
    InputStream body(long maxBytes);

    /** The whole body, of at most {@link #MAX_JSON_BYTES}. It can still be read or relayed afterwards. */
    byte[] peekBody() throws IOException;

    /** As it was sent, and empty if there is none. */
    String rawQuery();

    void setHeader(String name, String value);

    /** The whole answer. */
    void reply(int status, String contentType, byte[] content) throws IOException;

    /** With no content. */
    void reply(int status) throws IOException;

    /**
     * An answer of unknown length, whose head is sent with the first write or flush. Each write is sent at once, and fails if the client has gone.
     * A handler that throws after that breaks the connection, so that the client cannot take the answer for whole.
     */
    OutputStream stream(int status, String contentType);

    /** Passes the request on to an HTTP server at the other end of these streams, and its answer back. An upgraded connection is relayed until it ends. */
    void relayTo(InputStream fromServer, OutputStream toServer, List<String> withheldHeaders) throws IOException;
}
