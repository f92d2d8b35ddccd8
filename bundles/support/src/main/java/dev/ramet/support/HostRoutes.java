package dev.ramet.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Subnet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** The addresses that the host has or routes, in any table. Default routes, and the halves that VPNs use for them, are left out. */
public final class HostRoutes {
    private static final int SHORTEST_PREFIX = 8;

    private HostRoutes() {}

    /** An IPv6 route or address, and its interface. */
    public record Entry(Subnet range, String device) {}

    public static List<Subnet> ipv4() {
        return ipv4(_ -> true);
    }

    /** The IPv4 addresses that lead to the host itself. */
    public static List<Subnet> ownIpv4() {
        return ipv4(route -> route.contains("LOCAL"));
    }

    private static List<Subnet> ipv4(Predicate<List<String>> chosen) {
        Set<Subnet> routes = new HashSet<>();
        String leaf = "0.0.0.0";
        for (String line : lines("fib_trie")) {
            List<String> words = words(line);
            if (words.getFirst().equals("|--")) {
                leaf = words.get(1);
            } else if (words.getFirst().startsWith("/") && chosen.test(words)) {
                routes.add(Subnet.parse(leaf + words.getFirst()));
            }
        }
        return routes.stream()
                .filter(route -> route.prefixLength() >= SHORTEST_PREFIX)
                .toList();
    }

    /** With the default routes. */
    public static List<Entry> ipv6() {
        return lines("ipv6_route").stream()
                .map(HostRoutes::words)
                .map(words -> new Entry(range(words.get(0), words.get(1)), words.getLast()))
                .toList();
    }

    /** The ranges that the host's own IPv6 addresses are in, loopback and link-local ones too. */
    public static List<Entry> ownIpv6() {
        return lines("if_inet6").stream()
                .map(HostRoutes::words)
                .map(words -> new Entry(range(words.get(0), words.get(2)), words.getLast()))
                .toList();
    }

    private static Subnet range(String address, String length) {
        return Subnet.of(HexFormat.of().parseHex(address)).withLength(Integer.parseInt(length, 16));
    }

    private static List<String> words(String line) {
        return List.of(line.strip().split(" +"));
    }

    private static List<String> lines(String table) {
        try {
            return Files.readAllLines(Path.of("/proc/net", table), ISO_8859_1);
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (IOException e) {
            throw RametException.cannot("read the host's routes", e);
        }
    }
}
