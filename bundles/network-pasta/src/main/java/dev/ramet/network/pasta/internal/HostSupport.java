package dev.ramet.network.pasta.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.network.Subnet;
import dev.ramet.support.HostRoutes;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** What the rootless mode needs from the kernel. */
final class HostSupport {
    private static final Path TUN = Path.of("/dev/net/tun");

    private static final Subnet LINK_LOCAL = Subnet.parse("fe80::/10");
    private static final Subnet LOOPBACK = Subnet.parse("::1");

    private HostSupport() {}

    static Availability tap() {
        if (Files.isReadable(TUN) && Files.isWritable(TUN)) {
            return new Availability.Available();
        }
        return new Availability.Unavailable(
                "the rootless network cannot open " + TUN,
                Files.exists(TUN) ? "ramet doctor --fix" : "sudo modprobe tun");
    }

    static boolean hasAppArmor() {
        return reads(Path.of("/sys/module/apparmor/parameters/enabled"), "Y");
    }

    /** Empty unless the host has an IPv6 address that is good beyond its link. Old pasta needs such an interface named. */
    static Optional<String> ipv6Interface() {
        List<HostRoutes.Entry> own = HostRoutes.ownIpv6();
        boolean reachesOut = own.stream()
                .anyMatch(entry ->
                        !LINK_LOCAL.contains(entry.range()) && !entry.range().equals(LOOPBACK));
        return own.stream()
                .filter(entry -> reachesOut && LINK_LOCAL.contains(entry.range()) && canForwardIpv6())
                .map(HostRoutes.Entry::device)
                .findFirst();
    }

    /** Only a sysctl turns that on, and in a container those are read-only. */
    private static boolean canForwardIpv6() {
        try {
            return !Files.getFileStore(Path.of("/proc/sys/net")).isReadOnly();
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean reads(Path setting, String value) {
        try (BufferedReader reader = Files.newBufferedReader(setting)) {
            return value.equals(reader.readLine());
        } catch (IOException e) {
            // This kernel has no such switch.
            return false;
        }
    }
}
