package dev.ramet.core.internal.launch;

import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.core.internal.host.HostCpu;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestCommand;
import dev.ramet.support.Cancellation;
import java.util.List;

/** Gives a container the {@code /dev/kvm} of its guest. */
final class GuestKvm {
    private static final String DEVICE = "/dev/kvm";

    private GuestKvm() {}

    static void provide(Guest guest, Accelerator accelerator, Agent agent) {
        // QEMU emulates only AMD's extension. An arm64 kernel has no such module.
        boolean isIntel =
                accelerator == Accelerator.KVM && HostCpu.get().features().contains("vmx");
        try {
            guest.modules()
                    .getOrDefault(isIntel ? "kvm_intel" : "kvm_amd", List.of())
                    .forEach(agent::loadModule);
            GuestCommand.finish(
                    agent.execUnfrozen(List.of("/bin/chmod", "666", DEVICE)), "opening " + DEVICE, agent.timeout());
        } catch (RametException e) {
            Cancellation.rethrowIfCancelled(e);
            throw new RametException(
                    RametException.Kind.UNAVAILABLE,
                    "the guest has no KVM: " + e.getMessage()
                            + "\nFix: turn on the parameter nested of the host's KVM, use a profile whose kernel has KVM, or leave out --nested",
                    e);
        }
        agent.expose(DEVICE, DEVICE, true);
    }
}
