package dev.ramet.support.service;

import java.util.function.Consumer;
import org.osgi.annotation.versioning.ConsumerType;

/** The other homes that serve the same tokens. It is registered while this daemon is a node of a cluster. */
@ConsumerType
public interface Fleet {
    /** What a home that stands alone has. */
    Fleet ALONE = new Fleet() {
        @Override
        public void claim(String tenant, Consumer<TokenInfo.Used> reserve) {
            reserve.accept(TokenInfo.Used.NOTHING);
        }

        @Override
        public void announce(String tenant) {}

        @Override
        public TokenInfo.Used usedElsewhere(String tenant, boolean afresh) {
            return TokenInfo.Used.NOTHING;
        }
    };

    /**
     * Has {@code reserve} add to the tenant's {@link Tenants#usedHere use}, given what the others have, and tells them of it. If one of them
     * claims something meanwhile, {@code reserve} is called again.
     */
    void claim(String tenant, Consumer<TokenInfo.Used> reserve);

    /** Returns once the others can find all that the tenant has here. */
    void announce(String tenant);

    /** Unless it is asked for afresh, it is as this home last saw it. */
    TokenInfo.Used usedElsewhere(String tenant, boolean afresh);
}
