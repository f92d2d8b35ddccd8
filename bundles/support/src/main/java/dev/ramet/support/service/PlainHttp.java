package dev.ramet.support.service;

import java.nio.ByteBuffer;
import java.util.function.Predicate;
import org.osgi.annotation.versioning.ProviderType;

/** Finds the hosts that a guest names on a connection of plain HTTP. */
@ProviderType
public interface PlainHttp {
    /** For one connection. Each request's host, in lower case and without its port, is tested before any of it may pass. */
    Reader read(Predicate<String> mayAsk);

    /** Follows the guest's side of one connection. */
    interface Reader {
        /** Takes the guest's next bytes. */
        Reading next(ByteBuffer bytes);
    }

    /** What may become of the bytes that have been given and have not yet passed. */
    sealed interface Reading {
        /** This many may pass, and the others wait for more. */
        record Passes(int count) implements Reading {}

        /** The connection has become a WebSocket, which can reach no other host. */
        record WebSocket() implements Reading {}

        /** A host has failed its test, or a request has no host that is beyond doubt. */
        record Refused() implements Reading {}
    }
}
