package dev.ramet.core.internal.network;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Destination;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.service.ProxyLogin;
import dev.ramet.core.internal.folder.Holdings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The logins to the user's proxies. They are in no record: a VM's gate gets them in a file that it deletes at once. */
public final class ProxyLogins {
    static final String FILE = Holdings.PROXY_LOGINS;

    /** One address of a proxy. */
    record Endpoint(Subnet address, int port) {}

    private final Map<Destination, String> tokens = new ConcurrentHashMap<>();

    public void remember(ProxyLogin login) {
        tokens.put(login.proxy(), login.token());
    }

    /** Writes the file, unless it would be empty, and returns what it covers. */
    List<Endpoint> handOver(List<Destination> proxies, Path folder) {
        List<Endpoint> endpoints = new ArrayList<>();
        StringBuilder lines = new StringBuilder();
        for (Destination proxy : proxies) {
            String token = tokens.get(proxy);
            for (Subnet address : token == null ? List.<Subnet>of() : addressesOf(proxy)) {
                endpoints.add(new Endpoint(address, proxy.port()));
                lines.append(address + " " + proxy.port() + " " + token + "\n");
            }
        }
        if (!endpoints.isEmpty()) {
            try {
                Path file = Files.createFile(
                        folder.resolve(FILE),
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
                Files.writeString(file, lines, US_ASCII);
            } catch (IOException e) {
                throw RametException.cannot("hand the proxy's login to the VM's router", e);
            }
        }
        return endpoints;
    }

    private static List<Subnet> addressesOf(Destination proxy) {
        try {
            return Stream.of(InetAddress.getAllByName(proxy.target()))
                    .map(address -> Subnet.parse(address.getHostAddress().replaceFirst("%.*", "")))
                    .toList();
        } catch (UnknownHostException e) {
            // The guest will not find it either.
            return List.of();
        }
    }
}
