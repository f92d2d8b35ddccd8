package dev.ramet.http.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.support.TextFiles;
import dev.ramet.support.service.HttpServers;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** Reads a server's certificate and key. */
final class PemFiles {
    private static final int MAX_BYTES = 1 << 20;
    private static final Pattern KEY = Pattern.compile("-----BEGIN (RSA )?PRIVATE KEY-----([^-]*)-----END");

    /** In DER: the version of PKCS #8, and that the key is RSA's. */
    private static final byte[] RSA_HEAD = HexFormat.of().parseHex("020100300d06092a864886f70d0101010500");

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
            byte[] der = Base64.getMimeDecoder().decode(encoded.group(2));
            PrivateKey key = KeyFactory.getInstance(chain[0].getPublicKey().getAlgorithm())
                    .generatePrivate(new PKCS8EncodedKeySpec(encoded.group(1) == null ? der : wrapRsa(der)));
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

    /** Helm and cert-manager write PKCS #1, which Java reads only inside PKCS #8. Each length has the form of two bytes. */
    private static byte[] wrapRsa(byte[] key) {
        int inner = RSA_HEAD.length + Integer.BYTES + key.length;
        return ByteBuffer.allocate(Integer.BYTES + inner)
                .putInt(0x3082_0000 | inner)
                .put(RSA_HEAD)
                .putInt(0x0482_0000 | key.length)
                .put(key)
                .array();
    }
}
