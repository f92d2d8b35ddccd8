package dev.ramet.core.internal.link;

import dev.ramet.api.RametException;
import dev.ramet.support.Pem;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** The authorities that the daemon's Java trusts. They stand in for the bundle of an image that has none. */
final class PublicRoots {
    private static @Nullable String pem;

    private PublicRoots() {}

    static synchronized String pem() {
        if (pem == null) {
            try {
                TrustManagerFactory factory =
                        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
                factory.init((KeyStore) null);
                pem = Stream.of(((X509TrustManager) factory.getTrustManagers()[0]).getAcceptedIssuers())
                        .map(Pem::of)
                        .sorted()
                        .collect(Collectors.joining());
            } catch (GeneralSecurityException e) {
                throw new RametException("cannot read the public certificate authorities: " + e.getMessage(), e);
            }
        }
        return pem;
    }
}
