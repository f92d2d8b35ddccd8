package dev.ramet.hypervisor.qemu.internal;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Grant;
import dev.ramet.api.hypervisor.UserNetworking;
import dev.ramet.api.network.Protocol;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** QEMU's user-mode network, and the preloaded library that keeps it from the host's loopback. */
final class UserNetwork {
    private static final String LIBRARY = "user-network.so";

    private UserNetwork() {}

    static String backend(UserNetworking.Settings settings) {
        return "user,ipv6=off,net=" + UserNetworking.NETWORK + "/24"
                + settings.ports().stream()
                        .map(port -> ",hostfwd=%s:%s-:%d"
                                .formatted(port.protocol().word(), port.hostSide(), port.guestPort()))
                        .collect(Collectors.joining());
    }

    static List<Grant> grants() {
        return Stream.concat(
                        Stream.of(Path.of(LIBRARY)),
                        Stream.of(Path.of("/etc/resolv.conf")).filter(Files::exists))
                .map(Grant::read)
                .toList();
    }

    /** Adds the library to those that the environment preloads. */
    static void fence(Home home, Path folder, UserNetworking.Settings settings, Map<String, String> environment) {
        try {
            Folders.placeLibrary(home.libexec().resolve(LIBRARY), folder.resolve(LIBRARY));
        } catch (IOException e) {
            throw RametException.cannot("prepare QEMU's network", e);
        }
        environment.merge("LD_PRELOAD", "./" + LIBRARY, (first, second) -> first + ":" + second);
        environment.put("RAMET_FORWARDS", list(settings.forwardLocalhost().stream()));
        environment.put(
                "RAMET_UDP_PORTS",
                list(settings.ports().stream()
                        .filter(port -> port.protocol() == Protocol.UDP)
                        .map(PublishedPort::hostPort)));
    }

    private static String list(Stream<Integer> ports) {
        return ports.map(String::valueOf).collect(Collectors.joining(",", ",", ","));
    }
}
