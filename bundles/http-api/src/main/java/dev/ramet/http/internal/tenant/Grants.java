package dev.ramet.http.internal.tenant;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.SecretUse;
import dev.ramet.api.vm.GpuSpec;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.service.TokenSpec;
import java.util.List;

/** What a limited token's VMs may reach of the host and the network. */
record Grants(TokenSpec token) {
    private static final int MAX_PORTS = 16;

    /** The spec, with the token's egress in place of an open one. */
    VmSpec admit(VmSpec spec) {
        spec.mounts().forEach(this::requireMount);
        requirePorts(spec.ports());
        NetworkSpec network = spec.network();
        require(network.joins().isEmpty(), "join a named network");
        require(
                network.withoutHostPorts().equals(network) && network.proxies().isEmpty(),
                "reach the host's ports or its proxies");
        require(spec.machine().gpus().equals(GpuSpec.NONE) && !spec.machine().nested(), "have a GPU or /dev/kvm");
        return spec.withNetwork(network.withEgress(admit(network.egress())));
    }

    Egress admit(Egress asked) {
        Egress egress = asked.equals(Egress.OPEN) ? token.egress() : asked;
        requireEgress(egress);
        return egress;
    }

    void requireEgress(Egress egress) {
        require(
                egress.isWithin(token.egress()),
                "have wider egress than \"" + token.egress().policy() + "\"");
    }

    /** The owner grants secrets by giving them to a template. */
    void requireNoSecrets(List<SecretUse> asked) {
        require(asked.isEmpty(), "have other secrets than their template's");
    }

    void requirePorts(List<PublishedPort> ports) {
        require(ports.size() <= MAX_PORTS, "publish over " + MAX_PORTS + " ports");
        require(
                ports.stream()
                        .allMatch(port -> port.hostPort() == 0 && port.hostIp().equals(PublishedPort.LOOPBACK)),
                "choose the host's port or address");
    }

    void requireEngine(Accelerator accelerator) {
        require(
                token.emulation() || accelerator != Accelerator.EMULATED,
                "be emulated, which is no security boundary, and this one would be");
    }

    /** Only a whole granted folder. A path below one could lead anywhere, by a link that a guest has put there. */
    private void requireMount(MountSpec mount) {
        boolean isGranted = mount instanceof MountSpec.Share
                && !mount.access().setuid()
                && !mount.access().devices()
                && (token.mounts().contains(mount.source())
                        || (mount.readOnly() && token.mounts().contains(mount.source() + ":ro")));
        require(
                isGranted || mount.makesVolume() || mount instanceof MountSpec.Tmpfs,
                "have the mount at " + mount.target());
    }

    private static void require(boolean isAllowed, String what) {
        if (!isAllowed) {
            throw RametException.forbidden("this token's VMs may not " + what);
        }
    }
}
