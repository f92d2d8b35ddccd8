package dev.ramet.network.kit;

import dev.ramet.api.Availability;
import dev.ramet.api.RametException;
import dev.ramet.api.process.Program;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import dev.ramet.support.ProcFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;

/** The tools and the switches of the host's own network namespace. */
public final class HostNetwork {
    public static final HostTool IP = new HostTool("ip", "iproute2");
    static final HostTool NFT = new HostTool("nft", "nftables");
    static final HostTool CONNTRACK = new HostTool("conntrack", "conntrack");

    private static final int CAP_NET_ADMIN = 12;
    private static final Path SETTINGS = Path.of("/proc/sys/net");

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

    /** A host that forwards ignores router advertisements, and would lose its own route, unless it is told otherwise. */
    public static void forwardIpv6() {
        if (!get("ipv6/conf/all/forwarding").equals("0")) {
            return;
        }
        try {
            for (Path device : Folders.list(SETTINGS.resolve("ipv6/conf"))) {
                String acceptance = "ipv6/conf/" + device.getFileName() + "/accept_ra";
                if (get(acceptance).equals("1")) {
                    set(acceptance, "2");
                }
            }
        } catch (IOException e) {
            throw RametException.cannot("list the host's interfaces", e);
        }
        set("ipv6/conf/all/forwarding", "1");
    }

    /** Sets a value below {@code /proc/sys/net}, unless it has it. */
    public static void set(String setting, String value) {
        try {
            if (!get(setting).equals(value)) {
                Files.writeString(SETTINGS.resolve(setting), value, StandardOpenOption.WRITE);
            }
        } catch (IOException e) {
            throw RametException.cannot("set net." + setting.replace('/', '.'), e);
        }
    }

    private static String get(String setting) {
        try (BufferedReader reader = Files.newBufferedReader(SETTINGS.resolve(setting))) {
            return String.valueOf(reader.readLine());
        } catch (IOException e) {
            throw RametException.cannot("read net." + setting.replace('/', '.'), e);
        }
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
