package dev.ramet.http.internal.v1;

import dev.ramet.support.http.Cursors;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A part of a list. The cursor is the last item's key, so items that come and go meanwhile shift no others out of sight. */
record Page<T>(List<T> items, @Nullable String next) {
    private static final long USUAL_ITEMS = 100;
    private static final long MAX_ITEMS = 1000;

    /** In the order of the keys. */
    static <S, T> void reply(Call call, Stream<S> all, Function<S, String> keyOf, Function<S, T> view)
            throws IOException {
        long limit = call.number("limit", 1, MAX_ITEMS).orElse(USUAL_ITEMS);
        String after = call.text("after").map(Cursors::keyOf).orElse("");
        List<Map.Entry<String, S>> rest = all.map(item -> Map.entry(keyOf.apply(item), item))
                .filter(item -> item.getKey().compareTo(after) > 0)
                .sorted(Map.Entry.comparingByKey())
                .toList();
        call.reply(
                200,
                new Page<>(
                        rest.stream()
                                .limit(limit)
                                .map(Map.Entry::getValue)
                                .map(view)
                                .toList(),
                        rest.size() > limit
                                ? Cursors.of(rest.get((int) limit - 1).getKey())
                                : null));
    }
}
