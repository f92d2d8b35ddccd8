package dev.ramet.api.hypervisor;

import dev.ramet.api.network.NetworkSpec;
import org.jspecify.annotations.Nullable;

/**
 * A VM's network interfaces, which the guest must see in this order. Each leads to a tap; see {@link Vmm.TapAccess}. Their names
 * and hardware addresses are the same in every VM, since a snapshot may record them.
 *
 * @param inVmm null unless the hypervisor is {@link UserNetworking}, and is to serve the one interface itself
 */
public record Cards(int count, UserNetworking.@Nullable Settings inVmm) {
    public static final int MAX = NetworkSpec.MAX_INTERFACES;
    public static final Cards NONE = new Cards(0, null);

    public static String mac(int nic) {
        return "52:55:0a:00:%02x:0f".formatted(2 + nic);
    }

    public static String tap(int nic) {
        return nic == 0 ? "guest" : "guest" + nic;
    }

    public boolean hasTaps() {
        return count > 0 && inVmm == null;
    }
}
