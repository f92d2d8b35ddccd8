package dev.ramet.support.http;

import dev.ramet.support.service.HttpServers;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** Opens ports as {@link HttpServers} does, with a filter before their apps. */
@ProviderType
public interface FilteredServers {
    HttpServers.Site open(String address, HttpServers.@Nullable Tls tls, HttpFilter filter);
}
