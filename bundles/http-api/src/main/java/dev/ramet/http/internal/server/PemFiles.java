package dev.ramet.http.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.support.TextFiles;
import dev.ramet.support.service.HttpServers;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** Reads a server's certificate and key. */
final class PemFiles {
    private static final int MAX_BYTES = 1 << 20;
    private static final Pattern KEY = Pattern.compile("-----BEGIN PRIVATE KEY-----([^-]*)-----END");

    private PemFiles() {}

    static SSLContext read(HttpServers.Tls files) {
        Matcher encoded = KEY.matcher(TextFiles.read(files.key(), MAX_BYTES));
        if (!encoded.find()) {
            throw RametException.invalid(
                    files.key() + " has no unencrypted key in PKCS #8; \"openssl pkey -in KEY\" prints one");
        }
        try {
            Certificate[] chain = CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(
                            TextFiles.read(files.certificate(), MAX_BYTES).getBytes(UTF_8)))
                    .toArray(Certificate[]::new);
            if (chain.length == 0) {
                throw RametException.invalid(files.certificate() + " has no certificate");
            }
            PrivateKey key = KeyFactory.getInstance(chain[0].getPublicKey().getAlgorithm())
                    .generatePrivate(
                            new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(encoded.group(1))));
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            store.setKeyEntry("server", key, new char[0], chain);
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, new char[0]);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), null, null);
            return context;
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw new RametException(
                    RametException.Kind.INVALID,
                    "%s and %s are not a certificate and its key: %s"
                            .formatted(files.certificate(), files.key(), e.getMessage()),
                    e);
        }
    }
}
