package dev.ramet.core.internal.model;

import dev.ramet.api.hypervisor.UserNetworking;
import dev.ramet.api.network.Subnet;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * One of a guest's interfaces. Its gateway is a tap in the VM's own router, even on a network that others share.
 *
 * @param network null for the interface that is on none
 * @param internal whether the network leads nowhere else
 */
public record GuestInterface(
        @Nullable String network, Subnet subnet, Subnet address, Subnet gateway, boolean internal) {
    private static final Subnet OWN_SUBNET = new Subnet(UserNetworking.NETWORK, 24);

    /** The same for every VM, so that a clone needs no new address. */
    public static final GuestInterface OWN =
            new GuestInterface(null, OWN_SUBNET, OWN_SUBNET.at(15), OWN_SUBNET.at(2), false);

    /** {@link #macOf}, as {@code ip} prints it. */
    public static String macTextOf(Subnet address) {
        return HexFormat.ofDelimiter(":").formatHex(macOf(address));
    }

    /** The hardware address. It follows from the IP address, so that no neighbour's cache goes stale, and a frame's way needs no table. */
    public static byte[] macOf(Subnet address) {
        return ByteBuffer.allocate(6)
                .putShort((short) 0x5255)
                .put(address.bytes())
                .array();
    }
}
