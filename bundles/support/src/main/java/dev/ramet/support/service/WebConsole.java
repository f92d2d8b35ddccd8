package dev.ramet.support.service;

import java.net.URI;
import org.osgi.annotation.versioning.ProviderType;

/** Serves the web console and the metrics. */
@ProviderType
public interface WebConsole {
    /** Listens at {@code [IP:]PORT} until closed. The address must be a loopback one; port 0 takes a free port. */
    Site open(String address);

    /** One listening socket. */
    interface Site extends AutoCloseable {
        /** With the token. */
        URI url();

        /** False once its bundle has stopped. */
        boolean isOpen();

        @Override
        void close();
    }
}
