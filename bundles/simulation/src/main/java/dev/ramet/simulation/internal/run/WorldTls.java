package dev.ramet.simulation.internal.run;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.network.SeededAuthorities;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.simulation.internal.file.Scenario;
import dev.ramet.support.Pem;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The authorities of the fake world's HTTPS hosts. They belong to one snapshot, and not to the home: its programs have read the
 * certificates already, and must find the same world wherever it is imported.
 */
public final class WorldTls {
    private static final String ANNOTATION = "ramet.sim.authorities";
    private static final int MAX_NAME_LENGTH = 253;

    /** What a snapshot keeps, outside its guests: the keys' seed, and the certificates that its services were given. */
    public record Stored(String seed, List<String> certificates) {
        public static final Stored NONE = new Stored("", List.of());

        static Stored in(VmSpec vm) {
            return new Stored(
                    vm.annotations().getOrDefault(ANNOTATION, ""), vm.security().certificates());
        }
    }

    private final List<Scenario.Route> routes;
    private final String seed;

    /** Null for a world without HTTPS, which needs no bundle for it. */
    private final @Nullable SeededAuthorities authorities;

    private WorldTls(Harness harness, Scenario scenario, String seed) {
        routes = scenario.world().stream().filter(Scenario.Route::https).toList();
        this.seed = seed;
        authorities = routes.isEmpty() ? null : harness.authorities().get().seeded(seed);
    }

    /** For a snapshot that is about to be made. */
    public static WorldTls fresh(Harness harness, Scenario scenario) {
        return new WorldTls(harness, scenario, UUID.randomUUID().toString());
    }

    /** Refuses a snapshot whose services would not trust this scenario's hosts. */
    public static WorldTls of(Harness harness, Scenario scenario, String tag, Stored stored) {
        WorldTls tls = new WorldTls(harness, scenario, stored.seed());
        tls.hosts()
                .filter(host -> !stored.certificates().contains(tls.certificateOf(host)))
                .findFirst()
                .ifPresent(host -> {
                    throw RametException.unsupported(
                            "the snapshot %s was prepared without https://%s; prepare it from this file"
                                    .formatted(tag, host));
                });
        return tls;
    }

    public Stored stored() {
        return authorities == null
                ? Stored.NONE
                : new Stored(seed, hosts().map(this::certificateOf).toList());
    }

    /** The system with every service trusting these hosts. */
    public GroupSpec trustedBy(GroupSpec system) {
        Stored stored = stored();
        return authorities == null ? system : system.map(service -> storing(service.vm(), stored));
    }

    boolean serves(int port) {
        return routes.stream().anyMatch(route -> route.port() == port);
    }

    /** A client that names no host gets the port's first. One that names an unknown host is reported and refused. */
    SeededAuthorities.Streams accept(FakeWorld.Connection connection, long number, Consumer<String> unknown)
            throws IOException {
        return requireNonNull(authorities).accept(connection.in(), connection.out(), number, asked -> {
            Optional<String> name =
                    asked.map(text -> text.toLowerCase(Locale.ROOT).replaceFirst("\\.$", ""));
            Optional<String> host = routes.stream()
                    .filter(route -> route.port() == connection.port())
                    .map(Scenario.Route::host)
                    .filter(known -> name.orElse(known).equals(known))
                    .findFirst();
            name.filter(_ -> host.isEmpty())
                    .map(text -> text.substring(0, Math.min(text.length(), MAX_NAME_LENGTH)))
                    .ifPresent(unknown);
            return host;
        });
    }

    private static VmSpec storing(VmSpec vm, Stored stored) {
        Map<String, String> annotations = new HashMap<>(vm.annotations());
        annotations.put(ANNOTATION, stored.seed());
        return vm.withAnnotations(annotations).withSecurity(vm.security().withCertificates(stored.certificates()));
    }

    private Stream<String> hosts() {
        return routes.stream().map(Scenario.Route::host).distinct();
    }

    private String certificateOf(String host) {
        return Pem.of(requireNonNull(authorities).certificate(host));
    }
}
