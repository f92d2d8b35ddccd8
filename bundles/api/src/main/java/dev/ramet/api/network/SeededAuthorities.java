package dev.ramet.api.network;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.cert.X509Certificate;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.osgi.annotation.versioning.ProviderType;

/** {@link Authorities} whose keys follow from a seed. They are the same in every home, and whoever has the seed has the keys. */
@ProviderType
public interface SeededAuthorities {
    /** Inside TLS. Closing {@code out} ends the connection. */
    record Streams(InputStream in, OutputStream out) {}

    /** What a guest must trust for this host. */
    X509Certificate certificate(String host);

    /**
     * Makes the server's side of a handshake for HTTP/1.1. Each byte that the connection sends follows from the seed, its number and
     * what the client sends. No clock is read and no thread is started, so it suits an exact run.
     *
     * @param hostFor takes the name that the client asks for, if it does, to the host that answers; to none, if it is to be refused
     */
    Streams accept(InputStream in, OutputStream out, long number, UnaryOperator<Optional<String>> hostFor)
            throws IOException;
}
