package dev.ramet.support;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** For work that must finish though its caller is cancelled, before it or in the middle. The caller stays cancelled. */
public final class Uninterruptible {
    private Uninterruptible() {}

    public static void run(Runnable work) {
        try {
            CompletableFuture.runAsync(work, Thread::startVirtualThread).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
    }
}
