package dev.ramet.support;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** For work that must finish though its caller is cancelled, before it or in the middle. The caller stays cancelled. */
public final class Uninterruptible {
    private Uninterruptible() {}

    public static void run(Runnable work) {
        await(CompletableFuture.runAsync(work, Thread::startVirtualThread));
    }

    public static <T> T get(Supplier<T> work) {
        return await(CompletableFuture.supplyAsync(work, Thread::startVirtualThread));
    }

    private static <T> T await(CompletableFuture<T> work) {
        try {
            return work.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
    }
}
