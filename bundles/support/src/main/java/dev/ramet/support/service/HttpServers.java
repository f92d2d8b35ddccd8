package dev.ramet.support.service;

import dev.ramet.api.RametException;
import java.net.URI;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** Where the daemon serves HTTP. Each place serves every {@link dev.ramet.support.http.HttpApp}. */
@ProviderType
public interface HttpServers {
    /** The owner's socket, by a name that is short enough for a socket's address. */
    Path socket();

    /** Listens at {@code [IP:]PORT} until closed. Port 0 takes a free port. Without TLS the address must be a loopback one. */
    Site open(String address, @Nullable Tls tls);

    /** A loopback address at which this daemon listens from now on, and later ones do too. */
    URI standing();

    /** Files in PEM: the certificate with its chain, and its key. */
    record Tls(Path certificate, Path key) {
        /** Null if both are empty. */
        public static @Nullable Tls of(String certificate, String key, Function<String, Path> resolver) {
            if (certificate.isEmpty() != key.isEmpty()) {
                throw RametException.invalid("TLS needs both a certificate and its key");
            }
            return key.isEmpty() ? null : new Tls(resolver.apply(certificate), resolver.apply(key));
        }
    }

    /** One listening socket. */
    interface Site extends AutoCloseable {
        /** With no path. */
        URI url();

        /** False once its bundle has stopped. */
        boolean isOpen();

        @Override
        void close();
    }
}
