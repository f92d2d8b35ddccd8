package dev.ramet.authority.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Vector;
import java.util.function.Function;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.tls.AbstractTlsServer;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.Certificate;
import org.bouncycastle.tls.CertificateEntry;
import org.bouncycastle.tls.CipherSuite;
import org.bouncycastle.tls.HashAlgorithm;
import org.bouncycastle.tls.NameType;
import org.bouncycastle.tls.ProtocolName;
import org.bouncycastle.tls.ServerName;
import org.bouncycastle.tls.SignatureAlgorithm;
import org.bouncycastle.tls.SignatureAndHashAlgorithm;
import org.bouncycastle.tls.TlsCredentials;
import org.bouncycastle.tls.TlsFatalAlert;
import org.bouncycastle.tls.TlsUtils;
import org.bouncycastle.tls.crypto.TlsCryptoParameters;
import org.bouncycastle.tls.crypto.TlsNonceGenerator;
import org.bouncycastle.tls.crypto.impl.bc.BcDefaultTlsCredentialedSigner;
import org.bouncycastle.tls.crypto.impl.bc.BcTlsCrypto;

/**
 * A server's side of one handshake, which draws on the given random numbers alone. The JDK's TLS cannot: it signs with a generator
 * of its own, and puts the time into session tickets.
 */
final class RepeatableServer extends AbstractTlsServer {
    private final Function<Optional<String>, Optional<Credential>> credentialFor;

    RepeatableServer(SecureRandom random, Function<Optional<String>, Optional<Credential>> credentialFor) {
        super(new BcTlsCrypto(random) {
            // The library would mix in the time and a count of all connections.
            @Override
            public TlsNonceGenerator createNonceGenerator(byte[] timeAndCount) {
                return super.createNonceGenerator(TlsUtils.EMPTY_BYTES);
            }
        });
        this.credentialFor = credentialFor;
    }

    @Override
    protected int[] getSupportedCipherSuites() {
        return new int[] {
            CipherSuite.TLS_AES_128_GCM_SHA256,
            CipherSuite.TLS_AES_256_GCM_SHA384,
            CipherSuite.TLS_CHACHA20_POLY1305_SHA256,
            CipherSuite.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,
            CipherSuite.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,
            CipherSuite.TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256
        };
    }

    @Override
    @SuppressWarnings("JdkObsolete")
    protected Vector<ProtocolName> getProtocolNames() {
        return new Vector<>(List.of(ProtocolName.HTTP_1_1, ProtocolName.asUtf8Encoding("http/1.0")));
    }

    @Override
    public TlsCredentials getCredentials() throws IOException {
        Credential credential = credentialFor
                .apply(askedName())
                .orElseThrow(() -> new TlsFatalAlert(AlertDescription.unrecognized_name));
        List<CertificateEntry> chain = new ArrayList<>();
        for (X509CertificateHolder certificate : credential.presented()) {
            chain.add(new CertificateEntry(getCrypto().createCertificate(certificate.getEncoded()), null));
        }
        return new BcDefaultTlsCredentialedSigner(
                new TlsCryptoParameters(context),
                (BcTlsCrypto) getCrypto(),
                credential.key(),
                new Certificate(
                        TlsUtils.isTLSv13(context) ? TlsUtils.EMPTY_BYTES : null,
                        chain.toArray(CertificateEntry[]::new)),
                SignatureAndHashAlgorithm.getInstance(HashAlgorithm.sha256, SignatureAlgorithm.ecdsa));
    }

    private Optional<String> askedName() {
        List<?> names = context.getSecurityParametersHandshake().getClientServerNames();
        return names == null
                ? Optional.empty()
                : names.stream()
                        .map(ServerName.class::cast)
                        .filter(name -> name.getNameType() == NameType.host_name)
                        .map(name -> new String(name.getNameData(), US_ASCII))
                        .findFirst();
    }
}
