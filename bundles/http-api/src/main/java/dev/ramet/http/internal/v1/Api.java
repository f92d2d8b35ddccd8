package dev.ramet.http.internal.v1;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.client.SettingsFiles;
import dev.ramet.api.group.Groups;
import dev.ramet.api.service.Events;
import dev.ramet.api.service.Images;
import dev.ramet.api.service.Secrets;
import dev.ramet.api.service.Vms;
import dev.ramet.api.snapshot.Pools;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.support.Changes;
import dev.ramet.support.NameLocks;
import dev.ramet.support.Resources;
import dev.ramet.support.Timeouts;
import dev.ramet.support.http.Exchange;
import dev.ramet.support.http.HttpApp;
import dev.ramet.support.service.Tenants;
import dev.ramet.support.service.TokenInfo;
import dev.ramet.support.service.TokenSpec;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/** Ramet's own API. {@code ApiTest} holds it to {@code openapi.yaml}. */
@Component
public final class Api implements HttpApp {
    private record Amounts(int vms, int memoryMib, long diskBytes) {}

    private record Token(
            String name,
            List<String> templates,
            long ttlSeconds,
            int rate,
            @Nullable Instant expires,
            Amounts quota,
            Amounts used) {
        static Token of(TokenInfo info) {
            TokenSpec spec = info.spec();
            return new Token(
                    spec.name(),
                    spec.templates(),
                    spec.timeToLive().toSeconds(),
                    spec.rate(),
                    spec.expires(),
                    new Amounts(spec.vms(), spec.memoryMib(), spec.diskBytes()),
                    new Amounts(
                            info.used().vms(),
                            info.used().memoryMib(),
                            info.used().diskBytes()));
        }
    }

    private record Self(String version, @Nullable Token token) {}

    private record ImageName(String name) {}

    private final Routes routes = new Routes();
    private final Changes changes = new Changes(this);
    private @Nullable Groups groups;

    @Activate
    public Api(
            BundleContext context,
            @Reference Tenants tenants,
            @Reference Vms vms,
            @Reference Snapshots snapshots,
            @Reference Pools pools,
            @Reference Secrets secrets,
            @Reference Images images,
            @Reference Events events,
            @Reference SettingsFiles settings,
            @Reference Home home) {
        String version = context.getBundle().getVersion().toString();
        routes.router.on(
                "GET /v1/openapi.yaml",
                (exchange, _) -> exchange.reply(200, "application/yaml", Resources.read(Api.class, "/openapi.yaml")));
        routes.on(
                "GET /self",
                call -> call.reply(
                        200,
                        new Self(
                                version,
                                tenants.infoOf(call.tenant()).map(Token::of).orElse(null))));
        routes.forOwner(
                "GET /images?limit&after",
                call -> Page.reply(
                        call,
                        Stream.concat(
                                        Stream.of("builtin/busybox"),
                                        images.list().stream().flatMap(image -> image.names().stream()))
                                .distinct(),
                        name -> name,
                        ImageName::new));
        new CreateRoutes(vms, settings, home, new NameLocks()).addTo(routes);
        VmRoutes.addTo(routes);
        CommandRoutes.addTo(routes);
        LogRoute.addTo(routes);
        FileRoutes.addTo(routes);
        new SnapshotRoutes(snapshots).addTo(routes);
        new SecretRoutes(secrets).addTo(routes);
        new PoolRoutes(pools).addTo(routes);
        new GroupRoutes(this::awaitGroups, settings, new NameLocks()).addTo(routes);
        new EventRoute(events).addTo(routes);
    }

    @Override
    public boolean handle(Exchange exchange) throws IOException {
        return routes.router.handle(exchange);
    }

    /** Groups come and go with their own bundle. */
    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    synchronized void setGroups(Groups service) {
        groups = service;
        changes.announce();
    }

    synchronized void unsetGroups(Groups service) {
        groups = service.equals(groups) ? null : groups;
    }

    private synchronized Groups awaitGroups() {
        changes.await(() -> groups != null, Timeouts.seconds(5));
        return Optional.ofNullable(groups)
                .orElseThrow(() -> RametException.unavailable("the bundle dev.ramet.topology is not running"));
    }
}
