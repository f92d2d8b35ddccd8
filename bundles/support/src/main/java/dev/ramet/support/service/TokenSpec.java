package dev.ramet.support.service;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Egress;
import dev.ramet.api.vm.VmSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the bearer of a token may do.
 *
 * @param templates the images and snapshots from which it may make VMs, beside its own snapshots
 * @param memoryMib of all its VMs together
 * @param diskBytes of all its VMs and snapshots together
 * @param timeToLive the longest that it may give a VM
 * @param rate requests a second
 * @param egress the widest that its VMs may have
 * @param mounts the host's folders that it may mount, each perhaps with {@code :ro}
 */
public record TokenSpec(
        String name,
        List<String> templates,
        int vms,
        int memoryMib,
        long diskBytes,
        Duration timeToLive,
        int rate,
        Egress egress,
        List<String> mounts,
        boolean emulation,
        @Nullable Instant expires) {
    public TokenSpec {
        templates = List.copyOf(templates);
        mounts = List.copyOf(mounts);
        if (!name.matches("[a-zA-Z0-9][a-zA-Z0-9_.@-]{0,63}")) {
            throw RametException.invalid(
                    "\"" + name + "\" is not a token's name: use up to 64 letters, digits, '_', '.', '@' and '-'");
        }
        if (vms < 1 || diskBytes < 1 || rate < 1 || !timeToLive.isPositive()) {
            throw RametException.invalid("a token's VMs, disk, time and rate must each be more than zero");
        }
        if (memoryMib / vms < VmSpec.Machine.MIN_MEMORY_MIB) {
            throw RametException.invalid(
                    "a token needs at least " + VmSpec.Machine.MIN_MEMORY_MIB + " MiB of memory for each of its VMs");
        }
    }
}
