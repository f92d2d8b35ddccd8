package dev.ramet.simulation.internal.run;

import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.service.Event;
import dev.ramet.api.service.Events;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Collects what the members of a group tried to reach outside it. */
final class Refusals implements AutoCloseable {
    private final Undeclared found;
    private final Events.Feed feed;
    private final Thread reader;
    private final Map<String, String> services = new HashMap<>();
    /** The name of a member that is down is asked for outside. */
    private final Set<String> harmless = new HashSet<>();

    private volatile boolean closed;

    Refusals(Events events, GroupSpec system, String group, Undeclared found) {
        this.found = found;
        for (GroupSpec.Service service : system.services()) {
            String vm = group + "-" + service.name();
            services.put(vm, service.name());
            Stream.concat(
                            Stream.of(
                                    vm,
                                    service.name(),
                                    "localhost",
                                    service.vm().hostname()),
                            service.vm().network().joins().stream()
                                    .flatMap(join -> service.vm().network().aliasesOn(join.network()).stream()))
                    .filter(Objects::nonNull)
                    .forEach(name -> harmless.add("dns " + name.toLowerCase(Locale.ROOT)));
        }
        feed = events.since(Instant.MAX);
        reader = Thread.ofVirtual().name("simulation refusals").start(this::read);
    }

    /** Returns once all that has happened so far is read. */
    @Override
    public void close() {
        closed = true;
        try {
            reader.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void read() {
        try (feed) {
            while (true) {
                boolean last = closed;
                Optional<Event> next = feed.next(Duration.ofMillis(last ? 0 : 50));
                if (next.isEmpty() && last) {
                    return;
                }
                next.filter(event -> event.kind() == Event.Kind.EGRESS_REFUSED
                                && !harmless.contains(event.detail())
                                && !event.detail().endsWith(".arpa"))
                        .ifPresent(event -> Optional.ofNullable(services.get(event.name()))
                                .ifPresent(service -> found.add(service, event.detail())));
            }
        }
    }
}
