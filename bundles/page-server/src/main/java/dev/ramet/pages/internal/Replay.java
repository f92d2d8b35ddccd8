package dev.ramet.pages.internal;

import java.io.IOException;
import java.util.BitSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Puts a set of pages into a clone ahead of its faults: in runs, which several threads take in turn. */
final class Replay {
    /** Short enough that a demand fault behind one hardly waits. */
    private static final int LAZY_RUN_PAGES = 32;

    private static final int EAGER_RUN_PAGES = 512;

    private final BitSet pages;
    private final Layout layout;
    private final RightOfWay rightOfWay;
    private final boolean eager;
    private int next;
    private volatile boolean cancelled;
    private volatile boolean blocked;

    private record Run(int first, int end) {}

    Replay(BitSet pages, Layout layout, RightOfWay rightOfWay, Mode mode) {
        this.pages = pages;
        this.layout = layout;
        this.rightOfWay = rightOfWay;
        eager = mode == Mode.EAGER;
    }

    /** Returns whether every page was dealt with. */
    boolean run(int threads, Supplier<PageWriter> writers) throws IOException {
        AtomicReference<@Nullable IOException> failure = new AtomicReference<>();
        try (ExecutorService helpers = Executors.newThreadPerTaskExecutor(
                Thread.ofPlatform().daemon().name("page replay").factory())) {
            for (int count = 0; count < threads; count++) {
                PageWriter writer = writers.get();
                helpers.execute(() -> {
                    try {
                        work(writer);
                    } catch (IOException e) {
                        failure.set(e);
                        cancel();
                    }
                });
            }
        }
        IOException cause = failure.get();
        if (cause != null) {
            throw cause;
        }
        return !cancelled;
    }

    void cancel() {
        cancelled = true;
    }

    /** Whether it has had to wait for an event to be read. */
    boolean wasBlocked() {
        return blocked;
    }

    private void work(PageWriter writer) throws IOException {
        for (Run run = take(); run != null; run = take()) {
            for (int page = run.first(); page < run.end() && !cancelled; ) {
                rightOfWay.enterForReplay();
                try {
                    page = writer.fill(page, run.end(), !eager, !eager);
                } finally {
                    rightOfWay.leaveReplay();
                }
                if (page < run.end()) {
                    blocked = true;
                    LockSupport.parkNanos(100_000);
                }
            }
        }
    }

    private synchronized @Nullable Run take() {
        int first = cancelled ? -1 : pages.nextSetBit(next);
        if (first < 0) {
            return null;
        }
        int limit = Math.min(
                first + Math.max(layout.unit, eager ? EAGER_RUN_PAGES : LAZY_RUN_PAGES), layout.regionEnd(first));
        for (next = first + 1; next < limit && pages.get(next); ) {
            next++;
        }
        return new Run(first, next);
    }
}
