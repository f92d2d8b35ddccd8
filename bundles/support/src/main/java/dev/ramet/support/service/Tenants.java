package dev.ramet.support.service;

import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** The tokens of the HTTP APIs, and those who bear them. */
@ProviderType
public interface Tenants {
    Tenant owner();

    /** The owner's secret, which is made if there is none. */
    String ownersSecret();

    /** The secret may begin with {@code e2b_}. */
    Optional<Tenant> bearerOf(String secret);

    /** Empty once its token has been revoked or has expired. */
    Optional<Tenant> withId(String id);

    /** Returns the secret, of which only a hash is kept. */
    String create(TokenSpec spec);

    /** In name order. */
    List<TokenInfo> list();

    /** Empty for the owner. */
    Optional<TokenInfo> infoOf(Tenant tenant);

    /** Its VMs are paused until they expire, and its snapshots stay, unless they are to be removed. */
    void revoke(String name, boolean removeItsOwn);
}
