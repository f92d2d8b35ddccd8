package dev.ramet.support;

import dev.ramet.api.RametException;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** Does the same thing to several items at once. */
public final class Parallel {
    private Parallel() {}

    /** The first failure, or an interrupt, cancels the rest. It returns or throws only once no work is running. */
    public static <T> void forEach(List<T> items, int atOnce, Consumer<T> work) {
        if (items.size() <= 1) {
            items.forEach(work);
            return;
        }
        try (ExecutorService threads =
                Executors.newFixedThreadPool(atOnce, Thread.ofVirtual().factory())) {
            CompletionService<T> results = new ExecutorCompletionService<>(threads);
            for (T item : items) {
                var _ = results.submit(() -> work.accept(item), item);
            }
            try {
                for (int left = items.size(); left > 0; left--) {
                    results.take().get();
                }
            } catch (InterruptedException e) {
                throw RametException.cancelled(e);
            } catch (ExecutionException e) {
                throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
            } finally {
                threads.shutdownNow();
            }
        }
    }
}
