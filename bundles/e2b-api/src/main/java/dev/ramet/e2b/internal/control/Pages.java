package dev.ramet.e2b.internal.control;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.e2b.internal.wire.Wire;
import dev.ramet.support.http.Exchange;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Answers with one page of a list. The token for the next names the last item's place, so it holds though items come and go. */
final class Pages {
    private static final int MAX_ITEMS = 100;

    /** Where an item stands in its list. */
    record Place(long epochMilli, String id) {
        Place(Instant time, String id) {
            this(time.toEpochMilli(), id);
        }
    }

    private Pages() {}

    static <T> void reply(Exchange exchange, Stream<T> items, Function<T, Place> place, Function<T, JsonNode> describe)
            throws IOException {
        Comparator<Place> rising = Comparator.comparingLong(Place::epochMilli).thenComparing(Place::id);
        Comparator<Place> order = switch (exchange.query("order").orElse("desc")) {
            case "asc" -> rising;
            case "desc" -> rising.reversed();
            default -> throw RametException.invalid("order is asc or desc");
        };
        long limit = Queries.number(exchange, "limit").orElse((long) MAX_ITEMS);
        if (limit < 1 || limit > MAX_ITEMS) {
            throw RametException.invalid("limit is from 1 to " + MAX_ITEMS);
        }
        Optional<Place> last = Queries.parsed(exchange, "nextToken", Pages::placeOf);
        List<T> rest = items.filter(item -> last.isEmpty() || order.compare(place.apply(item), last.get()) > 0)
                .sorted(Comparator.comparing(place, order))
                .toList();
        if (rest.size() > limit) {
            Place end = place.apply(rest.get((int) limit - 1));
            exchange.setHeader("X-Next-Token", end.epochMilli() + "." + end.id());
        }
        Wire.reply(
                exchange,
                200,
                Wire.array(rest.stream().limit(limit).map(describe).toList()));
    }

    private static Place placeOf(String token) {
        int dot = Math.max(0, token.indexOf('.'));
        return new Place(Long.parseLong(token.substring(0, dot)), token.substring(dot + 1));
    }
}
