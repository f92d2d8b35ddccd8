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
import dev.ramet.docker.internal.services.Services;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Ramet's events as those of containers. */
record EventRoute(Services services, ImageCatalog images) {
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
        List<String> actions =
                Stream.of(Event.Kind.values()).map(EventRoute::action).toList();
        Predicate<Message> wanted = query.<Message>filters()
                .requireAny("type", TYPE::equals, "Ramet reports the events of containers alone")
                .requireAny(
                        "event",
                        action -> actions.contains(action.split(":", 2)[0]),
                        "Ramet reports " + String.join(", ", actions))
                .equal("type", Message::type)
                .any(
                        "event",
                        (event, action) ->
                                event.action().equals(action) || event.action().startsWith(action + ":"))
                .any(
                        "container",
                        (event, vm) -> event.id().startsWith(vm)
                                || vm.equals(event.actor().attributes().get("name")))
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

    private Message describe(Event event) {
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
            case EGRESS_REFUSED -> attributes.put("destination", event.detail());
            default -> {}
        }
        String action = action(event.kind()) + (event.kind() == Event.Kind.HEALTH ? ": " + event.detail() : "");
        return new Message(
                TYPE,
                action,
                new Actor(event.id(), attributes),
                action,
                event.id(),
                attributes.getOrDefault("image", ""),
                "local",
                event.time().getEpochSecond(),
                Duration.between(Instant.EPOCH, event.time()).toNanos());
    }

    private static String action(Event.Kind kind) {
        return switch (kind) {
            case EXIT -> "die";
            case REMOVE -> "destroy";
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
