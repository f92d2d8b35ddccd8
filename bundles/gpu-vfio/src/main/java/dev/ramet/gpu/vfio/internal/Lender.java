package dev.ramet.gpu.vfio.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.device.DeviceLease;
import dev.ramet.api.device.WantedDevice;
import dev.ramet.api.hypervisor.PciDevice;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Picks and holds the devices of one request. Until it is closed, no one else gets their groups. */
final class Lender implements DeviceLease {
    private final Inventory inventory;
    private final Ledger ledger;
    private final ScrubJob job;
    private final Map<Integer, HeldGroup> groups = new TreeMap<>();
    private final Map<Integer, PciFunction> bySlot = new TreeMap<>();

    Lender(Inventory inventory, Ledger ledger, ScrubJob job) {
        this.inventory = inventory;
        this.ledger = ledger;
        this.job = job;
    }

    static List<PciFunction> candidates(Inventory inventory, WantedDevice wanted) {
        List<PciFunction> named =
                wanted.address() == null ? inventory.leasable() : List.of(inventory.require(wanted.address()));
        List<PciFunction> suited = named.stream()
                .filter(device -> wanted.model() == null || wanted.model().equals(device.model()))
                .toList();
        if (suited.isEmpty()) {
            throw RametException.exhausted("the snapshot holds the state of a GPU of the model %s, which %s"
                    .formatted(
                            wanted.model(),
                            wanted.address() == null ? "no listed one is" : wanted.address() + " is not"));
        }
        return suited;
    }

    /** Returns once all are clean, and marked as dirty. */
    void lend(List<WantedDevice> wanted, String holder, Progress progress) {
        // Those that are named come first, so that "any" does not take one of them.
        IntStream.range(0, wanted.size())
                .boxed()
                .sorted(Comparator.comparing(slot -> wanted.get(slot).address() == null))
                .forEachOrdered(slot ->
                        bySlot.put(slot, pick(candidates(inventory, wanted.get(slot)), false, progress)));
        String reason = "it was leased to " + holder;
        List<HeldGroup> dirty =
                groups.values().stream().filter(group -> !group.isClean()).toList();
        for (HeldGroup group : groups.values()) {
            group.soil(holder, reason);
            group.seize();
        }
        for (HeldGroup group : dirty) {
            group.scrub(job, holder, progress);
            group.soil(holder, reason);
        }
    }

    /** With {@code forced}, whatever its state; otherwise only if it is dirty, and no one else has taken it. */
    void scrub(PciFunction device, boolean forced, Progress progress) {
        if (forced) {
            pick(List.of(device), true, progress);
        } else if (!holdReleased(device)) {
            return;
        }
        HeldGroup group = requireNonNull(groups.get(device.group()));
        if (forced || !group.isClean()) {
            group.soil(null, "its scrub did not finish");
            group.seize();
            group.scrub(job, null, progress);
        }
    }

    @Override
    public List<PciDevice> devices() {
        return bySlot.values().stream()
                .map(device -> requireNonNull(groups.get(device.group())).describe(device))
                .toList();
    }

    @Override
    public void close() {
        groups.values().forEach(HeldGroup::close);
        groups.clear();
    }

    /** Its keeper's lock may outlast the news of the VM's end by a moment. */
    private boolean holdReleased(PciFunction device) {
        for (long end = System.nanoTime() + Timeouts.seconds(1).toNanos();
                System.nanoTime() - end < 0;
                Ledger.pause()) {
            if (tryTake(device, false).isEmpty()) {
                return true;
            }
        }
        return false;
    }

    /** Why a device was not taken. */
    private record Refusal(String reason, boolean scrubbing) {}

    /** A scrub is waited for; a tenant only for the moment that one which has just ended takes to let go. */
    private PciFunction pick(List<PciFunction> candidates, boolean evenQuarantined, Progress progress) {
        long began = System.nanoTime();
        boolean told = false;
        while (true) {
            List<Refusal> refusals = new ArrayList<>();
            for (PciFunction device : byPreference(candidates)) {
                Optional<Refusal> refusal = tryTake(device, evenQuarantined);
                if (refusal.isEmpty()) {
                    return device;
                }
                refusals.add(refusal.get());
            }
            boolean scrubbing = refusals.stream().anyMatch(Refusal::scrubbing);
            Duration waited = Duration.ofNanos(System.nanoTime() - began);
            if (waited.compareTo(scrubbing ? job.limit().multipliedBy(2) : Duration.ofMillis(250)) > 0) {
                throw RametException.exhausted(
                        refusals.isEmpty()
                                ? "more GPUs are asked for than are listed under [device.vfio]"
                                : refusals.stream().map(Refusal::reason).collect(Collectors.joining("\n")));
            }
            if (scrubbing && !told && waited.toMillis() > 250) {
                progress.notice("Waiting for a GPU that is being scrubbed");
                told = true;
            }
            Ledger.pause();
        }
    }

    /** First what is held already, and then what needs no scrub. */
    private List<PciFunction> byPreference(List<PciFunction> candidates) {
        Map<PciFunction, Entry.Condition> conditions = candidates.stream()
                .collect(Collectors.toMap(
                        device -> device, device -> ledger.read(device).condition()));
        return candidates.stream()
                .filter(device -> !bySlot.containsValue(device))
                .sorted(Comparator.comparing((PciFunction device) -> !groups.containsKey(device.group()))
                        .thenComparing(device -> requireNonNull(conditions.get(device))))
                .toList();
    }

    private Optional<Refusal> tryTake(PciFunction device, boolean evenQuarantined) {
        if (groups.containsKey(device.group())) {
            return Optional.empty();
        }
        Optional<Ledger.Hold> hold = ledger.tryHold(device);
        if (hold.isEmpty()) {
            String holder = ledger.read(device).holder();
            return Optional.of(new Refusal(
                    "the GPU " + device + (holder == null ? " is being scrubbed" : " is leased to " + holder),
                    holder == null));
        }
        try (Undo undo = new Undo()) {
            undo.add(hold.get());
            Optional<String> obstacle = inventory
                    .obstacleTo(device)
                    .map(found -> "the GPU " + device + " cannot be taken: " + found)
                    .or(() -> evenQuarantined ? Optional.empty() : quarantineIn(device));
            if (obstacle.isEmpty()) {
                groups.put(device.group(), new HeldGroup(device, hold.get(), ledger, inventory));
                undo.keep();
            }
            return obstacle.map(reason -> new Refusal(reason, false));
        }
    }

    private Optional<String> quarantineIn(PciFunction device) {
        return device.groupMembers().stream()
                .flatMap(member -> Stream.of(ledger.read(member)))
                .filter(entry -> entry.condition() == Entry.Condition.QUARANTINED)
                .findFirst()
                .map(entry -> HeldGroup.quarantineOf(device, entry.reason()));
    }
}
