package dev.ramet.api.service;

import dev.ramet.api.network.LinkCondition;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.vm.Vm;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** This home's named networks. */
@ProviderType
public interface Networks {
    /**
     * Makes a network.
     *
     * @param subnet null for a free /24
     * @param gateway null for the subnet's first address
     * @param internal whether it leads nowhere else
     */
    default NetworkInfo create(String name, @Nullable Subnet subnet, @Nullable Subnet gateway, boolean internal) {
        return create(name, subnet, gateway, null, internal);
    }

    /** With the part of the subnet that addresses are chosen from; null for all of it. */
    NetworkInfo create(
            String name, @Nullable Subnet subnet, @Nullable Subnet gateway, @Nullable Subnet range, boolean internal);

    /** Replaces all its labels. */
    void setLabels(String name, Map<String, String> labels);

    boolean exists(String name);

    NetworkInfo get(String name);

    /** In name order. */
    List<NetworkInfo> list();

    /** With force, its members are removed first; otherwise they keep it. */
    void remove(String name, boolean force);

    /** Holds until it is changed or the receiver stops. Both must be running, and have a network in common. */
    void setCondition(Vm sender, Vm receiver, LinkCondition condition);

    /** Keeps it in memory alone, for the starts of VMs that name its proxy in {@link NetworkSpec#proxies}. */
    void rememberProxyLogin(ProxyLogin login);
}
