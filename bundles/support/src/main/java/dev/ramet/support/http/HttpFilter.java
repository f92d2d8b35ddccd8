package dev.ramet.support.http;

import java.io.IOException;
import org.osgi.annotation.versioning.ConsumerType;

/** Sees each request to one port before the apps do. It is called, and may fail, as an {@link HttpApp}. */
@ConsumerType
public interface HttpFilter {
    HttpFilter NONE = (exchange, apps) -> apps.handle(exchange);

    /** Returns false if neither it nor the apps have answered. An answer with no content is sent only once this has returned. */
    boolean handle(Exchange exchange, HttpApp apps) throws IOException;
}
