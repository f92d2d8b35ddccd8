package dev.ramet.authority.internal;

import dev.ramet.api.RametException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.crypto.params.AsymmetricKeyParameter;
import org.bouncycastle.crypto.util.PrivateKeyInfoFactory;

/**
 * A private key with its certificates.
 *
 * @param chain the key's own first, and the root last
 */
record Credential(AsymmetricKeyParameter key, List<X509CertificateHolder> chain) {
    /** The store is never written, so its password guards nothing. */
    private static final char[] NO_PASSWORD = {};

    private static final int CACHED_SESSIONS = 64;

    X509Certificate root() {
        return convert(chain.getLast());
    }

    /** What a server sends: the client has the root. */
    List<X509CertificateHolder> presented() {
        return chain.subList(0, chain.size() - 1);
    }

    byte[] encodedKey() throws IOException {
        return PrivateKeyInfoFactory.createPrivateKeyInfo(key).getEncoded();
    }

    SSLContext serverContext() {
        try {
            // PKCS 12 would stretch the password, which takes far longer than making the certificate.
            KeyStore store = KeyStore.getInstance("JKS");
            store.load(null, null);
            store.setKeyEntry(
                    "server",
                    KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(encodedKey())),
                    NO_PASSWORD,
                    presented().stream().map(Credential::convert).toArray(X509Certificate[]::new));
            KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
            keys.init(store, NO_PASSWORD);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), new TrustManager[0], null);
            context.getServerSessionContext().setSessionCacheSize(CACHED_SESSIONS);
            return context;
        } catch (GeneralSecurityException | IOException e) {
            throw new RametException("cannot set up TLS: " + e.getMessage(), e);
        }
    }

    private static X509Certificate convert(X509CertificateHolder certificate) {
        try {
            return (X509Certificate) CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(certificate.getEncoded()));
        } catch (GeneralSecurityException | IOException e) {
            throw new RametException("cannot read a certificate: " + e.getMessage(), e);
        }
    }
}
