package dev.ramet.e2b.internal.control;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.e2b.internal.wire.Wire;
import dev.ramet.support.http.Exchange;
import dev.ramet.support.http.Slice;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.function.Function;
import java.util.stream.Stream;

/** Answers with one page of a list, with the parameters and the header that E2B's clients use. */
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
        Slice<T, Place> page =
                Slice.of(items, place, order, Queries.parsed(exchange, "nextToken", Pages::placeOf), limit);
        page.next().ifPresent(end -> exchange.setHeader("X-Next-Token", end.epochMilli() + "." + end.id()));
        Wire.reply(exchange, 200, Wire.array(page.items().stream().map(describe).toList()));
    }

    private static Place placeOf(String token) {
        int dot = Math.max(0, token.indexOf('.'));
        return new Place(Long.parseLong(token.substring(0, dot)), token.substring(dot + 1));
    }
}
