package dev.ramet.core.internal.network;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Protocol;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.Subnet;
import dev.ramet.core.internal.model.Names;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.DatagramChannel;
import java.nio.channels.NetworkChannel;
import java.nio.channels.ServerSocketChannel;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Component;

/** Picks host addresses and ports, and keeps this daemon's other starts off them until the network holds them. */
@Component(service = HostPorts.class)
public final class HostPorts {
    private static final String LOOPBACK_IPV6 = "::1";

    private final Set<PublishedPort> reserved = new HashSet<>();

    /** Refuses what {@link #reserve} would refuse just now. */
    public void requireFree(List<PublishedPort> requested) {
        List<PublishedPort> fixed =
                requested.stream().filter(port -> port.hostPort() != 0).toList();
        if (!fixed.isEmpty()) {
            choose(Names.newId(), fixed, List.of(), false);
        }
    }

    /** Where any port will do, the VM's earlier one is tried first. */
    public List<PublishedPort> reserve(
            String vmId, List<PublishedPort> requested, List<PublishedPort> earlier, Undo release) {
        if (requested.isEmpty()) {
            return requested;
        }
        List<PublishedPort> chosen = choose(vmId, requested, earlier, true);
        release.add(() -> {
            synchronized (this) {
                chosen.forEach(reserved::remove);
            }
        });
        return chosen;
    }

    private synchronized List<PublishedPort> choose(
            String vmId, List<PublishedPort> requested, List<PublishedPort> earlier, boolean keep) {
        String own = ownLoopback(vmId);

        List<PublishedPort> chosen = new ArrayList<>();
        for (int index = 0; index < requested.size(); index++) {
            PublishedPort port = requested.get(index);
            if (port.hostIp().equals(PublishedPort.OWN_LOOPBACK)) {
                port = port.at(own, port.hostPort());
            } else if (port.hostIp().equals(PublishedPort.ANY_LOOPBACK)) {
                port = port.at(PublishedPort.LOOPBACK, port.hostPort());
            }
            int preferred = port.hostPort() == 0 && index < earlier.size()
                    ? earlier.get(index).hostPort()
                    : port.hostPort();
            chosen.add(claim(port, preferred, chosen));
        }
        if (keep) {
            reserved.addAll(chosen);
        }
        return chosen;
    }

    private PublishedPort claim(PublishedPort port, int preferred, List<PublishedPort> siblings) {
        for (int candidate = preferred; ; candidate = 0) {
            try {
                PublishedPort bound = tryBind(port.at(port.hostIp(), candidate));
                boolean taken = isReserved(bound, siblings);
                Optional<PublishedPort> rival = otherLocalhost(bound).filter(this::isHeld);
                if (!taken && rival.isEmpty()) {
                    return bound;
                }
                if (port.hostPort() != 0) {
                    throw new BindException("Address already in use"
                            + rival.filter(_ -> !taken)
                                    .map(other -> " at " + other.hostSide() + ", which is localhost too")
                                    .orElse(""));
                }
            } catch (IOException e) {
                if (port.hostPort() != 0 || candidate == 0) {
                    throw new RametException(
                            RametException.Kind.CONFLICT,
                            "cannot publish on %s/%s: %s; choose another host port, leave it out to get a free one, or give --own-address"
                                    .formatted(port.hostSide(), port.protocol().word(), e.getMessage()),
                            e);
                }
            }
        }
    }

    /** A client of "localhost" tries both families, in either order. */
    private static Optional<PublishedPort> otherLocalhost(PublishedPort port) {
        return switch (port.hostIp()) {
            case PublishedPort.LOOPBACK, "0.0.0.0" -> Optional.of(port.at(LOOPBACK_IPV6, port.hostPort()));
            case LOOPBACK_IPV6 -> Optional.of(port.at(PublishedPort.LOOPBACK, port.hostPort()));
            default -> Optional.empty();
        };
    }

    /** On a host without that address, no port of it can be bound. */
    private boolean isHeld(PublishedPort port) {
        return isReserved(port, List.of()) || (!canBind(port) && canBind(port.at(port.hostIp(), 0)));
    }

    private static boolean canBind(PublishedPort port) {
        try {
            tryBind(port);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private boolean isReserved(PublishedPort port, List<PublishedPort> siblings) {
        return Stream.concat(reserved.stream(), siblings.stream()).anyMatch(other -> collide(port, other));
    }

    private static boolean collide(PublishedPort one, PublishedPort other) {
        return one.protocol() == other.protocol()
                && one.hostPort() == other.hostPort()
                && (one.hostIp().equals(other.hostIp())
                        || Stream.of(one.hostIp(), other.hostIp()).anyMatch(Set.of("0.0.0.0", "::")::contains));
    }

    /** One of 127.2.0.0 to 127.254.255.254, by the VM's id. The JDK binds no loopback address that ends in 255. */
    static String ownLoopback(String vmId) {
        long offset = Long.parseLong(vmId.substring(0, 8), 16) % (253 << 16);
        return Subnet.parse("127.2.0.0")
                .at(offset % 256 == 255 ? offset - 1 : offset)
                .toString();
    }

    private static PublishedPort tryBind(PublishedPort port) throws IOException {
        InetAddress address = InetAddress.ofLiteral(port.hostIp());
        StandardProtocolFamily family =
                address instanceof Inet4Address ? StandardProtocolFamily.INET : StandardProtocolFamily.INET6;
        try (NetworkChannel socket =
                port.protocol() == Protocol.TCP ? ServerSocketChannel.open(family) : DatagramChannel.open(family)) {
            socket.bind(new InetSocketAddress(address, port.hostPort()));
            return port.at(port.hostIp(), ((InetSocketAddress) socket.getLocalAddress()).getPort());
        } catch (UnsupportedOperationException e) {
            throw new IOException("this host has no IPv6", e);
        }
    }
}
