package dev.ramet.commands.internal.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Times in milliseconds. */
final class Samples {
    private final List<Double> millis = new ArrayList<>();

    void add(Duration time) {
        millis.add(time.toNanos() / 1e6);
    }

    void time(Runnable work) {
        long began = System.nanoTime();
        work.run();
        add(Duration.ofNanos(System.nanoTime() - began));
    }

    double median() {
        List<Double> sorted = millis.stream().sorted().toList();
        return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
    }
}
