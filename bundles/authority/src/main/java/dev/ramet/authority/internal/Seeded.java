package dev.ramet.authority.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.network.SeededAuthorities;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.bouncycastle.tls.TlsServerProtocol;

/** The authorities of one seed. Snapshots trust what a seed once gave, so how keys follow from it must never change. */
final class Seeded implements SeededAuthorities {
    private final Recent<Scope, Credential> authorities = new Recent<>(AuthorityService.CACHED);
    private final Recent<Scope, Credential> leaves = new Recent<>(AuthorityService.CACHED);
    private final String seed;

    Seeded(String seed) {
        this.seed = seed;
    }

    @Override
    public X509Certificate certificate(String host) {
        return authority(new Scope(host)).root();
    }

    @Override
    public Streams accept(InputStream in, OutputStream out, long number, UnaryOperator<Optional<String>> hostFor)
            throws IOException {
        TlsServerProtocol protocol = new TlsServerProtocol(in, out);
        protocol.accept(new RepeatableServer(
                random("connection " + number),
                asked -> hostFor.apply(asked).map(Scope::new).map(this::leaf)));
        return new Streams(protocol.getInputStream(), protocol.getOutputStream());
    }

    private Credential authority(Scope scope) {
        return authorities.get(scope, () -> new Issuer(random("authority " + scope.host())).authority(scope));
    }

    private Credential leaf(Scope scope) {
        return leaves.get(
                scope,
                () -> new Issuer(random("leaf " + scope.host()))
                        .leaf(authority(scope), scope.requireCovered(scope.host())));
    }

    /** Of the JDK's generators, only this one adds nothing of its own to a seed. */
    private SecureRandom random(String purpose) {
        try {
            SecureRandom random = SecureRandom.getInstance("SHA1PRNG");
            random.setSeed((purpose + "\n" + seed).getBytes(UTF_8));
            return random;
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every OpenJDK has SHA1PRNG", e);
        }
    }
}
