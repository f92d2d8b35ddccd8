package dev.ramet.support.service;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** Ends a guest's TLS, and passes its requests on with the values of its secrets. */
@ProviderType
public interface SecretProxy {
    /** Returns once the connection has ended. The guest's first byte has not been read. */
    void serve(SocketChannel guest, Target target) throws IOException;

    /**
     * Where the guest has connected.
     *
     * @param authority the secret's host that covers the name, as {@code Authorities} takes it
     * @param server with the name that the guest has asked for, which the server's certificate must have
     * @param credentials asked for each request, since secrets change
     */
    record Target(String authority, InetSocketAddress server, Supplier<List<Credential>> credentials) {}

    /** One of the guest's placeholders. The value is null if its secret has gone, or is no longer for this server. */
    record Credential(String placeholder, @Nullable String value) {
        @Override
        public String toString() {
            return placeholder;
        }
    }
}
