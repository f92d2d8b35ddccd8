package dev.ramet.core.internal.vm;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Cards;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.VmAddress;
import dev.ramet.api.network.VmInterface;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.vm.HealthLog;
import dev.ramet.api.vm.VmInfo.Health;
import dev.ramet.api.vm.VmInfo.Status;
import dev.ramet.core.internal.device.Plugged;
import dev.ramet.core.internal.link.Offsets;
import dev.ramet.core.internal.network.Card;
import dev.ramet.core.internal.network.Wiring;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The part of a VM's record that changes.
 *
 * @param outcome written as soon as the workload has ended, before its VM is shut down
 * @param foreground whether a client is attached, without which the workload must end
 * @param lastExit when the run before the latest ended
 */
public record VmState(
        Status status,
        Disk disk,
        Boot boot,
        @Nullable Health health,
        @Nullable Outcome outcome,
        boolean foreground,
        Plugged plugged,
        HealthLog healthLog,
        @Nullable Instant lastExit) {
    public VmState {
        requireNonNull(status);
        requireNonNull(disk);
        requireNonNull(boot);
        // Absent from older files.
        plugged = Objects.requireNonNullElse(plugged, Plugged.NOTHING);
        healthLog = Objects.requireNonNullElse(healthLog, HealthLog.EMPTY);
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
            List<VmInterface> interfaces,
            Offsets logStart,
            @Nullable Long pid,
            @Nullable Instant started) {
        public Boot {
            // Absent from older files.
            addresses = Objects.requireNonNullElse(addresses, List.of());
            interfaces = Objects.requireNonNullElse(interfaces, List.of());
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
                    wiring.cards().stream().map(Boot::describe).toList(),
                    log,
                    null,
                    null);
        }

        private static VmInterface describe(Card card) {
            return new VmInterface(
                    card.network(),
                    card.address().address(),
                    card.subnet().prefixLength(),
                    card.gateway().address(),
                    HexFormat.ofDelimiter(":").formatHex(Card.macOf(card.address())));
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
                    interfaces,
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
        return new VmState(Status.CREATED, disk, planned, health, null, false, Plugged.NOTHING, HealthLog.EMPTY, null);
    }

    /** Whether it has, or is getting, a VMM. */
    public boolean hasVmm() {
        return status != Status.CREATED && status != Status.EXITED;
    }

    VmState starting(Boot planned, @Nullable Health initial) {
        return new VmState(
                Status.STARTING,
                disk,
                planned,
                initial,
                null,
                foreground,
                plugged,
                new HealthLog(0, healthLog.probes()),
                outcome == null || boot.started() == null ? lastExit : outcome.time());
    }

    VmState running(long pid) {
        return new VmState(
                Status.RUNNING, disk, boot.runningAs(pid), health, outcome, foreground, plugged, healthLog, lastExit);
    }

    VmState with(Status changed) {
        return new VmState(changed, disk, boot, health, outcome, foreground, plugged, healthLog, lastExit);
    }

    VmState with(Disk changed) {
        return new VmState(status, changed, boot, health, outcome, foreground, plugged, healthLog, lastExit);
    }

    VmState with(Health changed) {
        return new VmState(status, disk, boot, changed, outcome, foreground, plugged, healthLog, lastExit);
    }

    VmState with(Health verdict, HealthLog probes) {
        return new VmState(status, disk, boot, verdict, outcome, foreground, plugged, probes, lastExit);
    }

    VmState with(Outcome changed) {
        return new VmState(status, disk, boot, health, changed, foreground, plugged, healthLog, lastExit);
    }

    VmState inForeground(boolean changed) {
        return new VmState(status, disk, boot, health, outcome, changed, plugged, healthLog, lastExit);
    }

    VmState with(Plugged changed) {
        return new VmState(status, disk, boot, health, outcome, foreground, changed, healthLog, lastExit);
    }
}
