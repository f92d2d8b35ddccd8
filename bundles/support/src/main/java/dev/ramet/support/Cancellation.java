package dev.ramet.support;

/** For code that carries on after a failure, which it must not do once its caller has gone. */
public final class Cancellation {
    private Cancellation() {}

    public static void rethrowIfCancelled(RuntimeException failure) {
        if (Thread.currentThread().isInterrupted()) {
            throw failure;
        }
    }
}
