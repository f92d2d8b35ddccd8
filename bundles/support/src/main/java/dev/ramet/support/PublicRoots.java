package dev.ramet.support;

import dev.ramet.api.RametException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.stream.Collectors;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** The authorities that the daemon's Java trusts. */
public final class PublicRoots {
    private static @Nullable String pem;

    private PublicRoots() {}

    public static List<X509Certificate> certificates() {
        try {
            TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init((KeyStore) null);
            return List.of(((X509TrustManager) factory.getTrustManagers()[0]).getAcceptedIssuers());
        } catch (GeneralSecurityException e) {
            throw new RametException("cannot read the public certificate authorities: " + e.getMessage(), e);
        }
    }

    /** They stand in for the bundle of an image that has none. */
    public static synchronized String pem() {
        if (pem == null) {
            pem = certificates().stream().map(Pem::of).sorted().collect(Collectors.joining());
        }
        return pem;
    }
}
