package dev.ramet.benchmark.internal;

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

    List<Double> sorted() {
        return values.stream().sorted().toList();
    }

    /** By nearest rank, so of fewer than 100 it is the largest. */
    double p99() {
        return sorted().get(Math.ceilDiv(99 * values.size(), 100) - 1);
    }

    double median() {
        List<Double> sorted = sorted();
        return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
    }
}
