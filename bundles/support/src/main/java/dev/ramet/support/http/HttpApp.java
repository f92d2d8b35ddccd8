package dev.ramet.support.http;

import java.io.IOException;
import org.osgi.annotation.versioning.ConsumerType;

/** A part of what the daemon's HTTP servers offer. Each request goes to the registered ones in the order of their ranking. */
@ConsumerType
public interface HttpApp {
    /**
     * Called on a virtual thread of the request's own. A {@link dev.ramet.api.RametException} or an {@link HttpError} is answered as
     * Ramet's own API does.
     *
     * @return false if the request is not for this one
     */
    boolean handle(Exchange exchange) throws IOException;
}
