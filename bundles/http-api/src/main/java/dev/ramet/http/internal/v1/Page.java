package dev.ramet.http.internal.v1;

import dev.ramet.support.http.Cursors;
import dev.ramet.support.http.Slice;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One page of a list, as Ramet's own API answers with it. */
record Page<T>(List<T> items, @Nullable String next) {
    private static final long USUAL_ITEMS = 100;
    private static final long MAX_ITEMS = 1000;

    /** In the order of the keys. */
    static <S, T> void reply(Call call, Stream<S> all, Function<S, String> keyOf, Function<S, T> view)
            throws IOException {
        long limit = call.number("limit", 1, MAX_ITEMS).orElse(USUAL_ITEMS);
        Slice<S, String> page = Slice.of(
                all, keyOf, Comparator.naturalOrder(), call.text("after").map(Cursors::keyOf), limit);
        call.reply(
                200,
                new Page<>(
                        page.items().stream().map(view).toList(),
                        page.next().map(Cursors::of).orElse(null)));
    }
}
