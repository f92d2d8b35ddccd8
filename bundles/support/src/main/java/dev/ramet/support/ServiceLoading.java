package dev.ramet.support;

import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.RametException;
import java.util.concurrent.Callable;

/** Starts a library that is inside a bundle and finds its parts with ServiceLoader, as Jetty does. */
public final class ServiceLoading {
    private ServiceLoading() {}

    /**
     * Does the work with that class's loader as the context's, which the threads that it starts inherit.
     *
     * @param what follows "cannot" in an error
     */
    public static <T> T in(Class<?> ofBundle, String what, Callable<T> work) {
        Thread thread = Thread.currentThread();
        ClassLoader usual = thread.getContextClassLoader();
        thread.setContextClassLoader(ofBundle.getClassLoader());
        try {
            return work.call();
        } catch (RametException e) {
            throw e;
        } catch (Exception e) {
            throw new RametException(
                    "cannot " + what + ": "
                            + requireNonNullElse(e.getCause(), e).getMessage(),
                    e);
        } finally {
            thread.setContextClassLoader(usual);
        }
    }
}
