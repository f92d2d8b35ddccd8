package dev.ramet.network.kit;

import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.process.Program;
import dev.ramet.support.HostTool;
import dev.ramet.support.ProcFiles;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The tools and the switches of the host's own network namespace. */
public final class HostNetwork {
    public static final HostTool IP = new HostTool("ip", "iproute2");
    static final HostTool NFT = new HostTool("nft", "nftables");
    static final HostTool CONNTRACK = new HostTool("conntrack", "conntrack");

    private static final int CAP_NET_ADMIN = 12;

    private HostNetwork() {}

    public static Availability availability(String mode) {
        Availability privileged = mayAdminister()
                ? new Availability.Available()
                : new Availability.Unavailable(
                        "the network mode " + mode + " needs root", "use --network rootless, or run Ramet as root");
        return privileged.and(IP::availability).and(CONNTRACK::availability);
    }

    public static Program program(HostTool tool, String... arguments) {
        return new Program(tool.command(arguments).command(), Map.of());
    }

    /** The script that has the host forward for VMs, and puts its switches back after the last. */
    static Program forwarding(Home home, List<String> arguments) {
        List<String> command = new ArrayList<>(
                List.of(home.libexec().resolve("host-forwarding").toString()));
        command.addAll(arguments);
        return new Program(
                command,
                Map.of(
                        "PATH",
                        "%s:%s:/usr/bin:/bin"
                                .formatted(IP.path().getParent(), NFT.path().getParent())));
    }

    /** Root of a user namespace has it over a network namespace of its own, but cannot take leases. */
    private static boolean mayAdminister() {
        try {
            return Files.isWritable(Path.of("/run"))
                    && ProcFiles.field(Path.of("/proc/self/status"), "CapEff:")
                            .filter(bits -> new BigInteger(bits, 16).testBit(CAP_NET_ADMIN))
                            .isPresent();
        } catch (IOException e) {
            return false;
        }
    }
}
