package dev.ramet.commands.internal.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Measurements. Times are kept in milliseconds. */
final class Samples {
    private final List<Double> values = new ArrayList<>();

    void add(Duration time) {
        values.add(time.toNanos() / 1e6);
    }

    void time(Runnable work) {
        long began = System.nanoTime();
        work.run();
        add(Duration.ofNanos(System.nanoTime() - began));
    }

    void add(double value) {
        values.add(value);
    }

    double median() {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
    }
}
