package dev.ramet.gpu.vfio.internal;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.PciDevice;
import dev.ramet.support.Cancellation;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An IOMMU group while this daemon holds it. */
record HeldGroup(PciFunction device, Ledger.Hold hold, Ledger ledger, Inventory inventory) implements AutoCloseable {
    /** Makes sure that nothing but Ramet has it. */
    void seize() {
        Vfio.bind(device.groupMembers().stream()
                .filter(inventory.listed()::contains)
                .toList());
        Vfio.requireUnopened(device);
    }

    boolean isClean() {
        return inventory.leasableWith(device).stream()
                .allMatch(each -> ledger.read(each).condition() == Entry.Condition.CLEAN);
    }

    /** A VMM can reach the whole group. A quarantine stays until a scrub has passed. */
    void soil(@Nullable String holder, String reason) {
        for (PciFunction member : device.groupMembers()) {
            Entry before = ledger.read(member);
            boolean quarantined = before.condition() == Entry.Condition.QUARANTINED;
            ledger.write(
                    member,
                    quarantined ? before.condition() : Entry.Condition.DIRTY,
                    holder,
                    quarantined ? before.reason() : reason);
        }
    }

    /** The group must be soiled and seized, so that it stays dirty if this is cut short. */
    void scrub(ScrubJob job, @Nullable String holder, Progress progress) {
        List<PciFunction> devices = inventory.leasableWith(device);
        progress.notice(
                "Scrubbing " + devices.stream().map(PciFunction::address).collect(Collectors.joining(", ")));
        try {
            devices.forEach(Vfio::reset);
            job.run(devices.stream().map(this::describe).toList(), progress);
        } catch (RametException e) {
            Cancellation.rethrowIfCancelled(e);
            String reason = "its scrub failed: " + e.getMessage();
            devices.forEach(each -> ledger.write(each, Entry.Condition.QUARANTINED, holder, reason));
            throw new RametException(quarantineOf(device, reason), e);
        }
        for (PciFunction member : device.groupMembers()) {
            ledger.write(
                    member, devices.contains(member) ? Entry.Condition.CLEAN : Entry.Condition.DIRTY, holder, null);
        }
    }

    PciDevice describe(PciFunction member) {
        return Vfio.describe(member, hold.lock());
    }

    static String quarantineOf(PciFunction device, @Nullable String reason) {
        return "the GPU %1$s is quarantined until \"ramet gpu scrub %1$s\" passes; %2$s".formatted(device, reason);
    }

    @Override
    public void close() {
        hold.close();
    }
}
