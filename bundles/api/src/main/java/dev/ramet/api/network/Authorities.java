package dev.ramet.api.network;

import java.security.cert.X509Certificate;
import javax.net.ssl.SSLContext;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The certificate authorities with which the host ends a guest's TLS. A home has one for each <i>host</i>: a host name, or
 * {@code *.DOMAIN} for every name below a domain. Each is made on first use, and can vouch for nothing but its host.
 */
@ProviderType
public interface Authorities {
    /** What a guest must trust. It is valid at any time that a clock can show. */
    X509Certificate certificate(String host);

    /** For a server that presents itself as {@code name}. Refuses a name that the host does not cover. */
    SSLContext serverContext(String host, String name);

    /** Other authorities than the home's, for a simulation. Nothing of them is stored. */
    SeededAuthorities seeded(String seed);
}
