package dev.ramet.commands.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.service.Event;
import dev.ramet.api.service.Events;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Rendering;
import dev.ramet.commands.internal.verb.Values;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.Json;
import dev.ramet.support.RawText;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Print what happens to VMs, and what their egress policies refuse.",
        footer = {"  ramet events", "  ramet events --since 10m --stream=false --filter event=egress-refused"})
public final class EventsCommand implements Verb {
    private static final Duration FOREVER = Duration.ofDays(36500);

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "Begin in the past: 10m ago, or at 2026-01-31T12:00:00Z.")
    private @Nullable String since;

    @Option(names = "--until", paramLabel = "TIME", description = "End then, written likewise.")
    private @Nullable String until;

    @Option(
            names = "--stream",
            arity = "0..1",
            fallbackValue = "true",
            paramLabel = "BOOL",
            description = "With =false, print the past and exit.")
    private boolean stream = true;

    @Option(
            names = {"-f", "--filter"},
            paramLabel = "K=V",
            description = "Only event=KIND or vm=NAME; those of one key are alternatives.")
    private List<String> filters = new ArrayList<>();

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public @Nullable Listing<Event> call(Invocation invocation) {
        Instant now = Instant.now();
        Optional<Instant> end = Optional.ofNullable(until).map(text -> Values.time(text, now));
        Instant start = since != null ? Values.time(since, now) : stream && end.isEmpty() ? now : Instant.EPOCH;
        Predicate<Event> wanted =
                filter().and(event -> end.filter(event.time()::isAfter).isEmpty());
        try (Events.Feed feed = invocation.services().events().since(start)) {
            if (!stream || end.filter(now::isAfter).isPresent()) {
                return json.apply(Listing.lines(
                        Stream.generate(() -> feed.next(Duration.ZERO))
                                .takeWhile(Optional::isPresent)
                                .flatMap(Optional::stream)
                                .filter(wanted)
                                .toList(),
                        EventsCommand::line));
            }
            follow(feed, start, end, wanted, invocation);
            return null;
        }
    }

    private void follow(
            Events.Feed feed, Instant start, Optional<Instant> end, Predicate<Event> wanted, Invocation invocation) {
        for (Instant from = start; ; ) {
            List<String> again = new ArrayList<>(List.of("events", "--since=" + from));
            end.ifPresent(time -> again.add("--until=" + time));
            filters.forEach(filter -> again.add("--filter=" + filter));
            again.addAll(json.isSet() ? List.of("--json") : List.of());
            invocation.client().resumeWith(again);
            Event event = feed.next(end.map(time -> Duration.between(Instant.now(), time))
                            .orElse(FOREVER))
                    .orElse(null);
            if (event == null) {
                return;
            }
            if (wanted.test(event)) {
                invocation.print((json.isSet() ? Json.MAPPER.valueToTree(event).toString() : line(event)) + "\n");
            }
            from = event.time().plusNanos(1);
        }
    }

    private Predicate<Event> filter() {
        Set<String> kinds = new HashSet<>();
        Set<String> vms = new HashSet<>();
        List<String> known = Stream.of(Event.Kind.values()).map(Rendering::word).toList();
        for (String filter : filters) {
            String[] parts = filter.split("=", 2);
            if (parts.length == 2 && Set.of("vm", "container").contains(parts[0])) {
                vms.add(parts[1]);
            } else if (parts.length == 2 && parts[0].equals("event") && known.contains(parts[1])) {
                kinds.add(parts[1]);
            } else {
                throw RametException.invalid("\"%s\" is no filter; use vm=NAME, or event= one of %s"
                        .formatted(filter, String.join(", ", known)));
            }
        }
        return event -> (kinds.isEmpty() || kinds.contains(Rendering.word(event.kind())))
                && (vms.isEmpty()
                        || vms.stream()
                                .anyMatch(vm -> vm.equals(event.name())
                                        || (vm.length() >= 12 && event.id().startsWith(vm))));
    }

    private static String line(Event event) {
        return RawText.tame("%s %s %s %s"
                        .formatted(
                                event.time().truncatedTo(ChronoUnit.MILLIS),
                                Rendering.word(event.kind()),
                                event.name(),
                                event.detail()))
                .strip();
    }
}
