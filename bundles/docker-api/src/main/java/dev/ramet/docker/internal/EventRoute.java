package dev.ramet.docker.internal;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.Event;
import dev.ramet.api.vm.Events;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.docker.internal.container.Container;
import dev.ramet.docker.internal.container.Extras;
import dev.ramet.docker.internal.http.Exchange;
import dev.ramet.docker.internal.http.Query;
import dev.ramet.docker.internal.http.Router;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Ramet's events as those of containers. */
record EventRoute(Services services) {
    private static final Duration POLL = Duration.ofMillis(200);

    private record Actor(@JsonProperty("ID") String id, Map<String, String> attributes) {}

    private record Message(
            String type,
            String action,
            Actor actor,
            @JsonProperty("status") String status,
            @JsonProperty("id") String id,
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
                .any(
                        "event",
                        (event, action) ->
                                event.action().equals(action) || event.action().startsWith(action + ":"))
                .any(
                        "container",
                        (event, vm) -> event.id().startsWith(vm)
                                || vm.equals(event.actor().attributes().get("name")))
                .equal("image", event -> event.actor().attributes().getOrDefault("image", ""))
                .labels(event -> event.actor().attributes())
                .test();
        Instant until = query.time("until").orElse(Instant.MAX);
        try (Events.Feed feed = services.events().since(query.time("since").orElse(Instant.MAX))) {
            // A VM's labels are gone by the time that its removal is reported.
            Map<String, Map<String, String>> known = new HashMap<>();
            services.vms().list().forEach(vm -> known.put(vm.info().id(), attributes(vm.info())));
            exchange.stream(Exchange.JSON);
            while (true) {
                Optional<Event> event = feed.next(POLL);
                if (event.map(Event::time).orElseGet(Instant::now).isAfter(until)) {
                    return;
                }
                Optional<Message> message =
                        event.map(found -> describe(found, known)).filter(wanted);
                if (message.isPresent()) {
                    exchange.emit(message.get());
                }
            }
        }
    }

    private Message describe(Event event, Map<String, Map<String, String>> known) {
        Map<String, String> attributes = new TreeMap<>(known.computeIfAbsent(event.id(), this::lookUp));
        attributes.put("name", event.name());
        switch (event.kind()) {
            case REMOVE -> known.remove(event.id());
            case EXIT ->
                attributes.put(
                        "exitCode",
                        event.detail().matches("status [0-9]+")
                                ? event.detail().replace("status ", "")
                                : "" + Container.LOST_STATUS);
            case RENAME -> attributes.put("oldName", "/" + event.detail());
            case EGRESS_REFUSED -> attributes.put("destination", event.detail());
            default -> {}
        }
        String action = switch (event.kind()) {
            case EXIT -> "die";
            case REMOVE -> "destroy";
            case HEALTH -> "health_status: " + event.detail();
            default -> event.kind().name().toLowerCase(Locale.ROOT);
        };
        return new Message(
                "container",
                action,
                new Actor(event.id(), attributes),
                action,
                event.id(),
                "local",
                event.time().getEpochSecond(),
                Duration.between(Instant.EPOCH, event.time()).toNanos());
    }

    private Map<String, String> lookUp(String id) {
        try {
            return attributes(services.vms().get(id).info());
        } catch (RametException gone) {
            return Map.of();
        }
    }

    private static Map<String, String> attributes(VmInfo vm) {
        Map<String, String> attributes = new TreeMap<>(Extras.without(vm.labels()));
        attributes.put("image", Container.imageOf(vm));
        return attributes;
    }
}
