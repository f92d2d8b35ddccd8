package dev.ramet.image.store.internal;

import dev.ramet.api.image.ImageSource;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** The image sources that are registered now. */
final class Sources {
    private record Ranked(ImageSource source, int ranking) {}

    /** A source, and its full name for a reference. */
    record Claim(ImageSource source, String name) {}

    private final List<Ranked> sources = new CopyOnWriteArrayList<>();

    void add(ImageSource source, int ranking) {
        sources.add(new Ranked(source, ranking));
    }

    void remove(ImageSource source) {
        sources.removeIf(ranked -> ranked.source.equals(source));
    }

    Optional<Claim> claim(String reference) {
        return List.copyOf(sources).stream()
                .sorted(Comparator.comparingInt(Ranked::ranking).reversed())
                .flatMap(ranked -> ranked.source.claim(reference).map(name -> new Claim(ranked.source, name)).stream())
                .findFirst();
    }
}
