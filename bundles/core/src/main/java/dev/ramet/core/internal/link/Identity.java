package dev.ramet.core.internal.link;

import dev.ramet.api.network.Nic;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/** What a VM is told about itself: at boot, and afresh in each clone. */
public record Identity(String hostname, String machineId, Optional<Nic> nic) {
    private static final int SEED_BYTES = 64;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** With the time of now, a new seed and a new boot id. */
    Fields fields() {
        byte[] seed = new byte[SEED_BYTES];
        RANDOM.nextBytes(seed);
        String address = nic.map(card -> card.guest().address()).orElse("127.0.1.1");
        return clock().bytes(seed, 0, seed.length)
                .text(hostname)
                .text(hostname + "\n")
                .text("127.0.0.1\tlocalhost\n::1\tlocalhost\n" + address + "\t" + hostname + "\n")
                .text(nic.map(card -> card.guest().resolvConf()).orElse(""))
                .text(machineId + "\n")
                .text(UUID.randomUUID() + "\n");
    }

    static Fields clock() {
        return new Fields().u64(Duration.between(Instant.EPOCH, Instant.now()).toNanos());
    }
}
