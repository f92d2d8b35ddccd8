package dev.ramet.gpu.vfio.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.device.DeviceInfo;
import dev.ramet.api.device.DeviceLease;
import dev.ramet.api.device.DeviceProvider;
import dev.ramet.api.device.Scrubber;
import dev.ramet.api.device.WantedDevice;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.PciSlots;
import dev.ramet.support.ProcFiles;
import dev.ramet.support.Undo;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;
import org.osgi.service.metatype.annotations.Designate;

/** Passes PCI devices through with VFIO. */
@Component(service = DeviceProvider.class, configurationPid = "ramet.device.vfio")
@Designate(ocd = VfioSettings.class)
@ServiceRanking(100)
public final class VfioProvider implements DeviceProvider {
    private static final long MIN_WINDOW_MIB = 512;

    private final Home home;
    private volatile VfioSettings settings;

    @Activate
    public VfioProvider(@Reference Home home, VfioSettings settings) {
        this.home = home;
        this.settings = settings;
    }

    @Modified
    void configure(VfioSettings changed) {
        settings = changed;
    }

    @Override
    public String name() {
        return "vfio";
    }

    @Override
    public Availability availability() {
        return hostSupport().and(() -> {
            try {
                return inventory().leasable().isEmpty()
                        ? new Availability.Unavailable(
                                "no GPU of this host is listed for passthrough",
                                "find its address with lspci -D, and " + Inventory.LIST_IT)
                        : new Availability.Available();
            } catch (RametException e) {
                return new Availability.Unavailable(
                        String.valueOf(e.getMessage()), "mend devices under [device.vfio] in config.toml");
            }
        });
    }

    @Override
    public List<DeviceInfo> list() {
        return hostSupport() instanceof Availability.Available
                ? inventory().shown().stream().map(this::describe).toList()
                : List.of();
    }

    @Override
    public PciSlots slots() {
        List<PciFunction> devices = inventory().leasable();
        // The guest's kernel needs room to align the ranges.
        long needed =
                (2 * devices.stream().mapToLong(PciFunction::windowBytes).max().orElse(0)) >> 20;
        long window = settings.window_mib() > 0
                ? settings.window_mib()
                : Long.highestOneBit(Math.max(MIN_WINDOW_MIB, needed));
        return new PciSlots(
                settings.slots() > 0 ? settings.slots() : Math.clamp(devices.size(), 1, PciSlots.MAX), (int) window);
    }

    @Override
    public Path driver(Guest guest, Progress progress) {
        return new DriverDisks(home.cache().resolve("gpu-drivers"))
                .obtain(DriverProfile.of(home, settings), guest.release(), progress);
    }

    @Override
    public void check(List<WantedDevice> wanted) {
        wanted.forEach(each -> Lender.candidates(inventory(), each));
    }

    @Override
    public DeviceLease lease(List<WantedDevice> wanted, String holder, Scrubber scrubber, Progress progress) {
        try (Undo undo = new Undo()) {
            Lender lender = lender(scrubber);
            undo.add(lender);
            lender.lend(wanted, holder, progress);
            undo.keep();
            return lender;
        }
    }

    @Override
    public void released(String address, Scrubber scrubber) {
        try (Lender lender = lender(scrubber)) {
            lender.scrub(inventory().require(address), false, Progress.SILENT);
        }
    }

    @Override
    public DeviceInfo scrub(String address, Scrubber scrubber, Progress progress) {
        PciFunction device = inventory().require(address);
        try (Lender lender = lender(scrubber)) {
            lender.scrub(device, true, progress);
        }
        return describe(device);
    }

    private DeviceInfo describe(PciFunction device) {
        Entry entry;
        boolean held;
        Optional<Ledger.Hold> hold = ledger().tryHold(device);
        try {
            held = hold.isEmpty();
            entry = ledger().read(device);
        } finally {
            hold.ifPresent(Ledger.Hold::close);
        }
        String holder = held ? entry.holder() : null;
        DeviceInfo.State state = holder != null
                ? DeviceInfo.State.LEASED
                : switch (entry.condition()) {
                    case CLEAN -> DeviceInfo.State.FREE;
                    case DIRTY -> DeviceInfo.State.DIRTY;
                    case QUARANTINED -> DeviceInfo.State.QUARANTINED;
                };
        String reason = !held
                ? inventory().obstacleTo(device).orElse(entry.reason())
                : holder != null || state == DeviceInfo.State.FREE ? null : "it is being scrubbed";
        return new DeviceInfo(
                device.address(),
                device.model(),
                device.group(),
                device.driver().orElse(null),
                state,
                holder,
                reason);
    }

    private static Availability hostSupport() {
        if (PciFunction.in(Path.of("/sys/kernel/iommu_groups")).isEmpty()) {
            return new Availability.Unavailable(
                    "this host has no IOMMU at work, and so cannot pass a GPU through",
                    "turn on VT-d or AMD-Vi in the firmware, and add intel_iommu=on iommu=pt to the kernel's arguments");
        }
        return ProcFiles.isRoot()
                ? new Availability.Available()
                : new Availability.Unavailable(
                        "only root can take a GPU from the host", "run Ramet as root, with sudo");
    }

    private Lender lender(Scrubber scrubber) {
        return new Lender(inventory(), ledger(), ScrubJob.of(settings, DriverProfile.of(home, settings), scrubber));
    }

    private Inventory inventory() {
        return Inventory.of(settings);
    }

    private Ledger ledger() {
        if (!settings.ledger().startsWith("/")) {
            throw RametException.invalid(
                    "ledger under [device.vfio] must be an absolute path, the same for every home");
        }
        return new Ledger(Path.of(settings.ledger()));
    }
}
