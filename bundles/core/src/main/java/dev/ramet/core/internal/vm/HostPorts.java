package dev.ramet.core.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Protocol;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.DatagramChannel;
import java.nio.channels.NetworkChannel;
import java.nio.channels.ServerSocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Picks host ports, and keeps this daemon's other starts off them until the network holds them. */
final class HostPorts {
    private record Key(Protocol protocol, int port) {}

    private final Set<Key> reserved = ConcurrentHashMap.newKeySet();

    /** Where any port will do, the earlier one for the same guest port is tried first. */
    List<PublishedPort> reserve(List<PublishedPort> requested, List<PublishedPort> earlier, Undo release) {
        List<PublishedPort> chosen = new ArrayList<>();
        for (int index = 0; index < requested.size(); index++) {
            PublishedPort port = requested.get(index);
            int preferred = port.hostPort() == 0 && index < earlier.size()
                    ? earlier.get(index).hostPort()
                    : port.hostPort();
            Key key = claim(port, preferred);
            release.add(() -> reserved.remove(key));
            chosen.add(port.withHostPort(key.port()));
        }
        return chosen;
    }

    private Key claim(PublishedPort port, int preferred) {
        String where = port.hostIp() + ":" + port.hostPort() + "/"
                + port.protocol().name().toLowerCase(Locale.ROOT);
        for (int candidate = preferred; ; candidate = 0) {
            try {
                Key key = new Key(port.protocol(), tryBind(port, candidate));
                if (reserved.add(key)) {
                    return key;
                }
                if (port.hostPort() != 0) {
                    throw new BindException("Address already in use");
                }
            } catch (IOException e) {
                if (port.hostPort() != 0 || candidate == 0) {
                    throw new RametException(
                            "cannot publish on " + where + ": " + e.getMessage()
                                    + "; choose another host port, or leave it out to get a free one",
                            e);
                }
            }
        }
    }

    private static int tryBind(PublishedPort port, int candidate) throws IOException {
        try (NetworkChannel socket = port.protocol() == Protocol.TCP
                ? ServerSocketChannel.open(StandardProtocolFamily.INET)
                : DatagramChannel.open(StandardProtocolFamily.INET)) {
            socket.bind(new InetSocketAddress(Inet4Address.ofLiteral(port.hostIp()), candidate));
            return ((InetSocketAddress) socket.getLocalAddress()).getPort();
        }
    }
}
