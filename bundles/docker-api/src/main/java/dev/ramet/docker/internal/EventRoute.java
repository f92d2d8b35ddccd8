package dev.ramet.docker.internal;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.ramet.api.RametException;
import dev.ramet.api.service.Event;
import dev.ramet.api.service.Events;
import dev.ramet.docker.internal.container.Container;
import dev.ramet.docker.internal.http.Exchange;
import dev.ramet.docker.internal.http.Query;
import dev.ramet.docker.internal.http.Router;
import dev.ramet.docker.internal.image.ImageCatalog;
import dev.ramet.docker.internal.resource.NetworkRoutes;
import dev.ramet.docker.internal.services.Services;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Ramet's events in Docker's words. */
record EventRoute(Services services, ImageCatalog images, NetworkRoutes networks) {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final String TYPE = "container";

    private record Actor(@JsonProperty("ID") String id, Map<String, String> attributes) {}

    private record Message(
            String type,
            String action,
            Actor actor,
            @JsonProperty("status") String status,
            @JsonProperty("id") String id,
            @JsonProperty("from") String image,
            @JsonProperty("scope") String scope,
            @JsonProperty("time") long time,
            @JsonProperty("timeNano") long timeNano) {}

    void addTo(Router router) {
        router.add("GET /events", this::stream);
    }

    private void stream(Exchange exchange, String nothing) throws IOException {
        Query query = exchange.query();
        Predicate<Message> wanted = query.<Message>filters()
                .equal("type", Message::type)
                .equal("scope", Message::scope)
                .any("network", (event, name) -> isAbout(event, "network", name))
                .any("volume", (event, name) -> isAbout(event, "volume", name))
                .any(
                        "event",
                        (event, action) ->
                                event.action().equals(action) || event.action().startsWith(action + ":"))
                .any("container", (event, name) -> isAbout(event, TYPE, name))
                .any(
                        "image",
                        (event, image) ->
                                event.image().equals(image) || event.image().startsWith(image + ":"))
                .labels(event -> event.actor().attributes())
                .test();
        Instant until = query.time("until").orElse(Instant.MAX);
        // As in Docker, an end with no beginning asks for all that is kept.
        Instant since = query.time("since").orElse(until.equals(Instant.MAX) ? Instant.MAX : Instant.EPOCH);
        try (Events.Feed feed = services.events().since(since)) {
            exchange.stream(Exchange.JSON);
            while (true) {
                Optional<Event> event = feed.next(POLL);
                if (event.map(Event::time).orElseGet(Instant::now).isAfter(until)) {
                    return;
                }
                Optional<Message> message = event.map(this::describe).filter(wanted);
                if (message.isPresent()) {
                    exchange.emit(message.get());
                }
            }
        }
    }

    private static boolean isAbout(Message event, String type, String name) {
        return event.type().equals(type)
                && (event.id().startsWith(name)
                        || name.equals(event.actor().attributes().get("name")));
    }

    private Message describe(Event event) {
        return switch (event.kind()) {
            case NETWORK -> ofNetwork(event, event.detail(), event.name(), Map.of());
            case CONNECT, DISCONNECT ->
                ofNetwork(
                        event,
                        action(event.kind()),
                        event.detail().isEmpty() ? NetworkRoutes.BRIDGE : event.detail(),
                        Map.of("container", event.id()));
            case VOLUME -> message(event, "volume", event.detail(), new Actor(event.name(), Map.of("driver", "local")));
            case IMAGE ->
                message(
                        event,
                        "image",
                        event.detail(),
                        new Actor(event.id(), Map.of("name", event.name(), "image", event.name())));
            default -> ofContainer(event);
        };
    }

    private Message ofNetwork(Event event, String action, String name, Map<String, String> more) {
        Map<String, String> attributes = new TreeMap<>(more);
        attributes.putAll(Map.of("name", name, "type", "bridge"));
        return message(event, "network", action, new Actor(networks.idOf(name), attributes));
    }

    private Message ofContainer(Event event) {
        Optional<Event.Subject> vm = Optional.ofNullable(event.subject()).or(() -> lookUp(event.id()));
        Map<String, String> attributes = new TreeMap<>();
        vm.ifPresent(known -> {
            attributes.putAll(known.labels());
            attributes.put("image", images.originOf(known, event.time()));
        });
        attributes.put("name", event.name());
        switch (event.kind()) {
            case EXIT ->
                attributes.put("exitCode", "" + Container.exitCode(event).orElse(Container.LOST_STATUS));
            case RENAME -> attributes.put("oldName", "/" + event.detail());
            case EGRESS_REFUSED, EGRESS_ALLOWED -> attributes.put("destination", event.detail());
            default -> {}
        }
        String action = event.kind() == Event.Kind.REQUEST
                ? event.detail()
                : action(event.kind()) + (event.kind() == Event.Kind.HEALTH ? ": " + event.detail() : "");
        return message(event, TYPE, action, new Actor(event.id(), attributes));
    }

    private static Message message(Event event, String type, String action, Actor actor) {
        return new Message(
                type,
                action,
                actor,
                action,
                actor.id(),
                actor.attributes().getOrDefault("image", ""),
                "local",
                event.time().getEpochSecond(),
                Duration.between(Instant.EPOCH, event.time()).toNanos());
    }

    private static String action(Event.Kind kind) {
        return switch (kind) {
            case EXIT -> "die";
            case REMOVE -> "destroy";
            case OUT_OF_MEMORY -> "oom";
            case HEALTH -> "health_status";
            default -> kind.name().toLowerCase(Locale.ROOT);
        };
    }

    private Optional<Event.Subject> lookUp(String id) {
        try {
            return Optional.of(Event.Subject.of(services.vms().get(id).info()));
        } catch (RametException gone) {
            return Optional.empty();
        }
    }
}
