package dev.ramet.core.internal.vm;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Cards;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.VmAddress;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.vm.VmInfo.Health;
import dev.ramet.api.vm.VmInfo.Status;
import dev.ramet.core.internal.device.Plugged;
import dev.ramet.core.internal.link.Offsets;
import dev.ramet.core.internal.network.Wiring;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The part of a VM's record that changes.
 *
 * @param outcome written as soon as the workload has ended, before its VM is shut down
 * @param foreground whether a client is attached, without which the workload must end
 */
public record VmState(
        Status status,
        Disk disk,
        Boot boot,
        @Nullable Health health,
        @Nullable Outcome outcome,
        boolean foreground,
        Plugged plugged) {
    public VmState {
        requireNonNull(status);
        requireNonNull(disk);
        requireNonNull(boot);
        // Absent from older files.
        plugged = Objects.requireNonNullElse(plugged, Plugged.NOTHING);
    }

    /**
     * The latest boot or restore.
     *
     * @param guest the digest of the kernel and initramfs
     * @param memoryMode null after a cold boot
     * @param mac its first card's, or null if it has none
     * @param logStart where its output begins in the log
     */
    public record Boot(
            Accelerator accelerator,
            String hypervisorVersion,
            String guest,
            @Nullable String memoryMode,
            @Nullable String mac,
            List<PublishedPort> ports,
            List<VmAddress> addresses,
            Offsets logStart,
            @Nullable Long pid,
            @Nullable Instant started) {
        public Boot {
            // Absent from older files.
            addresses = Objects.requireNonNullElse(addresses, List.of());
        }

        public static Boot planned(
                Accelerator accelerator, String hypervisorVersion, String guest, @Nullable String memoryMode) {
            return new Boot(
                    accelerator,
                    hypervisorVersion,
                    guest,
                    memoryMode,
                    null,
                    List.of(),
                    List.of(),
                    Offsets.START,
                    null,
                    null);
        }

        Boot connected(Wiring wiring, Offsets log) {
            return new Boot(
                    accelerator,
                    hypervisorVersion,
                    guest,
                    memoryMode,
                    wiring.cards().isEmpty() ? null : Cards.mac(0),
                    wiring.ports(),
                    wiring.addresses(),
                    log,
                    null,
                    null);
        }

        Boot runningAs(long vmm) {
            return new Boot(
                    accelerator,
                    hypervisorVersion,
                    guest,
                    memoryMode,
                    mac,
                    ports,
                    addresses,
                    logStart,
                    vmm,
                    Instant.now());
        }
    }

    /** How the workload ended. With no exit code there is an error. */
    public record Outcome(
            @Nullable Integer exitCode,
            @Nullable String error,
            @Nullable Instant time) {
        Outcome(@Nullable Integer exitCode, @Nullable String error) {
            this(exitCode, error, Instant.now());
        }
    }

    public static VmState created(Disk disk, Boot planned, @Nullable Health health) {
        return new VmState(Status.CREATED, disk, planned, health, null, false, Plugged.NOTHING);
    }

    /** Whether it has, or is getting, a VMM. */
    public boolean hasVmm() {
        return status != Status.CREATED && status != Status.EXITED;
    }

    VmState starting(Boot planned, @Nullable Health initial) {
        return new VmState(Status.STARTING, disk, planned, initial, null, foreground, plugged);
    }

    VmState running(long pid) {
        return new VmState(Status.RUNNING, disk, boot.runningAs(pid), health, outcome, foreground, plugged);
    }

    VmState with(Status changed) {
        return new VmState(changed, disk, boot, health, outcome, foreground, plugged);
    }

    VmState with(Disk changed) {
        return new VmState(status, changed, boot, health, outcome, foreground, plugged);
    }

    VmState with(Health changed) {
        return new VmState(status, disk, boot, changed, outcome, foreground, plugged);
    }

    VmState with(Outcome changed) {
        return new VmState(status, disk, boot, health, changed, foreground, plugged);
    }

    VmState inForeground(boolean changed) {
        return new VmState(status, disk, boot, health, outcome, changed, plugged);
    }

    VmState with(Plugged changed) {
        return new VmState(status, disk, boot, health, outcome, foreground, changed);
    }
}
