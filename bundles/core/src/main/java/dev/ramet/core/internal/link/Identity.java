package dev.ramet.core.internal.link;

import dev.ramet.api.hypervisor.Cards;
import dev.ramet.api.network.Protocol;
import dev.ramet.api.network.Resolver;
import dev.ramet.api.network.Subnet;
import dev.ramet.core.internal.model.GuestInterface;
import dev.ramet.core.internal.model.Wiring;
import dev.ramet.support.Struct;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/**
 * What a VM is told about itself: at boot, and afresh in each clone. With no wiring, its network stays as it is.
 *
 * @param trust only for a guest that has its container already, and checks it against what that was given
 */
public record Identity(
        String hostname, String machineId, Optional<Wiring> wiring, Resolver resolver, Optional<Trust> trust) {
    private static final int SEED_BYTES = 64;
    private static final int IPV6_BYTES = 16;
    private static final int UDP = 1 << 16;
    private static final SecureRandom RANDOM = new SecureRandom();

    public Identity(String hostname, String machineId, Optional<Wiring> wiring) {
        this(hostname, machineId, wiring, Resolver.DEFAULTS, Optional.empty());
    }

    /** With the time of now, a new seed and a new boot id. */
    Struct fields() {
        byte[] seed = new byte[SEED_BYTES];
        RANDOM.nextBytes(seed);
        NameFiles names = new NameFiles(wiring.orElse(Wiring.NONE), resolver);
        return clock(Duration.ZERO)
                .bytes(seed)
                .text(hostname)
                .text(hostname + "\n")
                .text(names.hosts(hostname))
                .text(names.resolvConf())
                .text(machineId + "\n")
                .text(UUID.randomUUID() + "\n")
                .then(wiring.map(Identity::network).orElseGet(Struct::new))
                .then(trust.map(wanted -> new Struct().u64(wanted.mark()).u8(1)).orElseGet(Struct::new));
    }

    static Struct clock(Duration offset) {
        return new Struct()
                .u64(Duration.between(Instant.EPOCH, Instant.now()).plus(offset).toNanos());
    }

    /** As {@code agent/network.c} reads them. */
    public static Struct interfaces(Wiring wiring) {
        Struct fields = new Struct().u8(wiring.interfaces().size());
        for (Cards.Addresses card : wiring.hardware().addresses()) {
            Subnet ipv6 = card.ipv6();
            fields.bytes(GuestInterface.macOf(card.address()))
                    .u8(card.prefixLength())
                    .u8(card.leadsOut() ? 1 : 0)
                    .bytes(card.address().bytes())
                    .bytes(card.gateway().bytes())
                    .u32(card.mtu())
                    .bytes(ipv6 == null ? new byte[IPV6_BYTES] : ipv6.bytes());
        }
        return fields;
    }

    /** Host ports stay out, so that it is the same for most clones. */
    static Struct network(Wiring wiring) {
        return interfaces(wiring)
                .numbers(wiring.ports().stream()
                        .map(port -> port.guestPort() + (port.protocol() == Protocol.UDP ? UDP : 0))
                        .distinct()
                        .sorted()
                        .toList())
                .numbers(wiring.forwards());
    }
}
