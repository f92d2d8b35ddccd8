package dev.ramet.http.internal.v1;

import dev.ramet.api.RametException;
import dev.ramet.api.service.Event;
import dev.ramet.api.service.Events;
import dev.ramet.support.service.Tenant;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.Optional;

/** The events of what a tenant can see. */
record EventRoute(Events events) {
    private record View(Instant time, Event.Kind kind, String name, String id, String detail) {}

    void addTo(Routes routes) {
        routes.on("GET /events?since&follow", call -> {
            boolean follows = call.flag("follow");
            try (Events.Feed feed =
                    events.since(call.text("since").map(EventRoute::parse).orElseGet(Instant::now))) {
                JsonLines.send(call, lines -> {
                    Optional<Event> next;
                    do {
                        next = feed.next(follows ? Duration.ofHours(1) : Duration.ZERO);
                        next.filter(event -> isFor(call.tenant(), event))
                                .ifPresent(event -> lines.add(new View(
                                        event.time(), event.kind(), event.name(), event.id(), event.detail())));
                    } while (follows || next.isPresent());
                });
            }
        });
    }

    /** An event of egress has no subject, but its VM still exists. */
    private static boolean isFor(Tenant tenant, Event event) {
        return tenant.owns(event.subject() == null ? Map.of() : event.subject().labels())
                || ((event.kind() == Event.Kind.EGRESS_REFUSED || event.kind() == Event.Kind.EGRESS_ALLOWED)
                        && tenant.vms().stream().anyMatch(vm -> vm.info().id().equals(event.id())));
    }

    private static Instant parse(String time) {
        try {
            return OffsetDateTime.parse(time).toInstant();
        } catch (DateTimeParseException e) {
            throw new RametException(
                    RametException.Kind.INVALID, "since must be a time such as 2030-01-31T12:00:00Z", e);
        }
    }
}
