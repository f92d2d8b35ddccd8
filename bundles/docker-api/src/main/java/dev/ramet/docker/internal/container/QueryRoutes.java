package dev.ramet.docker.internal.container;

import dev.ramet.api.service.Volumes;
import dev.ramet.docker.internal.http.Exchange;
import dev.ramet.docker.internal.http.Filters;
import dev.ramet.docker.internal.http.Query;
import dev.ramet.docker.internal.http.Router;
import dev.ramet.docker.internal.image.ImageCatalog;
import dev.ramet.docker.internal.resource.NetworkRoutes;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;

/** Listing and inspecting containers. */
public record QueryRoutes(
        Containers containers, ImageCatalog images, NetworkRoutes networks, Volumes volumes, ExecRoutes execs) {
    private static final List<String> STATES =
            List.of("created", "restarting", "running", "removing", "paused", "exited", "dead");

    public void addTo(Router router) {
        router.add("GET /containers/json", this::list);
        router.add("GET /containers/*/json", (exchange, name) -> {
            Container container = containers.get(name);
            exchange.reply(
                    200,
                    new Descriptions(container, images, networks, volumes)
                            .details(exchange.query().flag("size"), execs.idsIn(container)));
        });
    }

    private void list(Exchange exchange, String nothing) throws IOException {
        Query query = exchange.query();
        Filters<Container> filters = query.filters();
        int limit = query.number("limit", 0);
        boolean all = query.flag("all") || limit > 0 || filters.has("status");
        Predicate<Container> wanted = filters.requireAny(
                        "status", STATES::contains, "a status is one of " + String.join(", ", STATES))
                .labels(Container::labels)
                .equal("status", Container::state)
                .equal("health", Container::health)
                .equal("exited", one -> one.state().equals("exited") ? Integer.toString(one.exitCode()) : "")
                .found(
                        "name",
                        one -> List.of(one.info().name(), "/" + one.info().name()))
                .any("id", (one, start) -> one.info().id().startsWith(start))
                .any(
                        "before",
                        (one, other) -> one.info()
                                .created()
                                .isBefore(containers.get(other).info().created()))
                .any(
                        "since",
                        (one, other) -> one.info()
                                .created()
                                .isAfter(containers.get(other).info().created()))
                .any("ancestor", this::descendsFrom)
                .any(
                        "network",
                        (one, network) -> one.networks().stream()
                                .anyMatch(name -> name.equals(network)
                                        || networks.idOf(name).startsWith(network)))
                .any(
                        "volume",
                        (one, volume) -> one.info().mounts().stream()
                                .anyMatch(mount -> mount.source().equals(volume)
                                        || mount.target().equals(volume)))
                .test();
        exchange.reply(
                200,
                containers.list().stream()
                        .filter(one -> (all || one.isRunning()) && wanted.test(one))
                        .limit(limit > 0 ? limit : Long.MAX_VALUE)
                        .map(one -> new Descriptions(one, images, networks, volumes).summary(query.flag("size")))
                        .toList());
    }

    private boolean descendsFrom(Container container, String reference) {
        return images.find(reference)
                .filter(image -> image.id().equals(container.info().imageId())
                        || (image.snapshot() != null
                                && image.snapshot().equals(container.info().snapshot())))
                .isPresent();
    }
}
