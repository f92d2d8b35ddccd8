package dev.ramet.support.service;

import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.Digests;
import dev.ramet.support.RawText;
import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** The tokens of the HTTP APIs, and those who bear them. */
@ProviderType
public interface Tenants {
    /** The label of a VM that has its tenant's id. */
    String TENANT_LABEL = VmSpec.REQUEST_LABELS + "tenant";

    /** The label that has the {@link #requestKey} of the request that made a VM. */
    String KEY_LABEL = VmSpec.REQUEST_LABELS + "key";

    /** A digest of a request's idempotency key. Two tenants' keys never meet. */
    static String requestKey(String tenantId, String idempotencyKey) {
        return Digests.hex(Digests.of(RawText.encode(tenantId + " " + idempotencyKey)))
                .substring(0, 32);
    }

    /** A snapshot's whole name, given with or without the ending that makes it a limited tenant's. */
    static String ownName(String tenantId, String snapshot) {
        return snapshot.endsWith("-" + tenantId) ? snapshot : snapshot + "-" + tenantId;
    }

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

    /** What a limited token has in this home, with what is being made for it. Unless it is measured, its disk is as it last was. */
    TokenInfo.Used usedHere(String id, boolean measure);

    /** Its VMs are paused until they expire, and its snapshots stay, unless they are to be removed. */
    void revoke(String name, boolean removeItsOwn);
}
