package dev.ramet.authority.internal;

import dev.ramet.api.Home;
import dev.ramet.api.network.Authorities;
import dev.ramet.api.network.SeededAuthorities;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** The home's authorities. */
@Component
public final class AuthorityService implements Authorities {
    static final int CACHED = 256;
    private static final int CACHED_SEEDS = 8;

    private record Server(Scope scope, String name) {}

    private final AuthorityFiles files;
    private final Recent<Scope, Credential> authorities = new Recent<>(CACHED);
    private final Recent<Server, SSLContext> servers = new Recent<>(CACHED);
    private final Recent<String, Seeded> seeds = new Recent<>(CACHED_SEEDS);

    @Activate
    public AuthorityService(@Reference Home home) {
        files = new AuthorityFiles(home.state().resolve("authorities"));
    }

    @Override
    public X509Certificate certificate(String host) {
        return authority(new Scope(host)).root();
    }

    @Override
    public SSLContext serverContext(String host, String name) {
        Scope scope = new Scope(host);
        Server server = new Server(scope, scope.requireCovered(name));
        return servers.get(
                server,
                () -> new Issuer(new SecureRandom())
                        .leaf(authority(scope), server.name())
                        .serverContext());
    }

    @Override
    public SeededAuthorities seeded(String seed) {
        return seeds.get(seed, () -> new Seeded(seed));
    }

    private Credential authority(Scope scope) {
        return authorities.get(
                scope, () -> files.readOrMake(scope, () -> new Issuer(new SecureRandom()).authority(scope)));
    }
}
