package dev.ramet.kubernetes.internal.directory;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedTrustManager;

/** Trusts a server that shows one of these certificates, whatever its name. */
final class PinnedCertificate extends X509ExtendedTrustManager {
    private final List<Certificate> pinned;

    private PinnedCertificate(List<Certificate> pinned) {
        this.pinned = pinned;
    }

    static SSLContext trusting(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            List<Certificate> pinned =
                    List.copyOf(CertificateFactory.getInstance("X.509").generateCertificates(in));
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, new TrustManager[] {new PinnedCertificate(pinned)}, null);
            return context;
        } catch (IOException e) {
            throw RametException.cannot("read the nodes' certificate", e);
        } catch (GeneralSecurityException e) {
            throw new RametException(RametException.Kind.INVALID, file + " is no certificate: " + e.getMessage(), e);
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
        if (!pinned.contains(chain[0])) {
            throw new CertificateException("its certificate is not that of this service's nodes");
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        checkServerTrusted(chain, type);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        checkServerTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
        throw new CertificateException("no client is trusted");
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        checkClientTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        checkClientTrusted(chain, type);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }
}
