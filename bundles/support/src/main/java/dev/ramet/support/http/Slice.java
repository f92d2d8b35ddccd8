package dev.ramet.support.http;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The items of one page of a list. A page begins after a key and not at a position, so items that come and go hide no others.
 *
 * @param next the key after which the next page begins; empty on the last page
 */
public record Slice<T, K>(List<T> items, Optional<K> next) {
    public static <T, K> Slice<T, K> of(
            Stream<T> all, Function<T, K> keyOf, Comparator<K> order, Optional<K> after, long limit) {
        List<Map.Entry<K, T>> rest = all.map(item -> Map.entry(keyOf.apply(item), item))
                .filter(item -> after.isEmpty() || order.compare(item.getKey(), after.get()) > 0)
                .sorted(Map.Entry.comparingByKey(order))
                .toList();
        return new Slice<>(
                rest.stream().limit(limit).map(Map.Entry::getValue).toList(),
                rest.size() > limit ? Optional.of(rest.get((int) limit - 1).getKey()) : Optional.empty());
    }
}
