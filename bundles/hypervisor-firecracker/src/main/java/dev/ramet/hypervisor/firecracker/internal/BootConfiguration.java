package dev.ramet.hypervisor.firecracker.internal;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.Architecture;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Cards;
import dev.ramet.api.hypervisor.Drive;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.RateLimits;
import dev.ramet.support.Json;
import dev.ramet.vmm.HybridVsock;
import dev.ramet.vmm.VmmVersion;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The file from which Firecracker boots. A snapshot records these names, so each is the same in every VM's folder. */
final class BootConfiguration {
    private static final int MAX_CPUS = 32;
    private static final int REFILL_MILLIS = 1000;

    /** On amd64 it has 19 interrupt lines, of which two are for the generation id and the clock. */
    private static final int MAX_MMIO_DEVICES = Architecture.HOST == Architecture.AMD64 ? 17 : 92;

    /** Its one bus has 32 slots, and the first is the bridge's. */
    private static final int MAX_PCI_DEVICES = 31;

    /** Firecracker's keyboard controller knows only how to reset, and probing it for more takes long. */
    private static final List<String> KERNEL_ARGUMENTS = List.of(
            "console=ttyS0",
            "quiet",
            "panic=-1",
            "reboot=k",
            "i8042.noaux",
            "i8042.nomux",
            "i8042.dumbkbd",
            "swiotlb=noforce",
            HybridVsock.KERNEL_ARGUMENT);

    private BootConfiguration() {}

    static ObjectNode of(MachineSpec spec, Guest guest, VmmVersion version) {
        if (spec.cpus() > MAX_CPUS) {
            throw RametException.unsupported(
                    "Firecracker gives a VM at most " + MAX_CPUS + " processors; use another --hypervisor");
        }
        if (needsPci(spec) && devices(spec) > MAX_PCI_DEVICES) {
            throw RametException.unsupported(
                    "Firecracker gives a VM at most %d devices, and this one needs %d; give it fewer volumes or networks"
                            .formatted(MAX_PCI_DEVICES, devices(spec)));
        }
        ObjectNode root = Json.MAPPER.createObjectNode();
        root.putObject("boot-source")
                .put("kernel_image_path", guest.kernel().toString())
                .put("initrd_path", guest.initramfs().toString())
                .put(
                        "boot_args",
                        Stream.concat(KERNEL_ARGUMENTS.stream(), guest.bootArguments().stream())
                                .collect(Collectors.joining(" ")));
        ObjectNode machine =
                root.putObject("machine-config").put("vcpu_count", spec.cpus()).put("mem_size_mib", spec.memoryMib());
        if (spec.memory().hugePages()) {
            machine.put("huge_pages", "2M");
        } else if (Releases.hasTransparentHugePages(version) && spec.memory().balloonMib() == null) {
            machine.put("huge_pages", "Transparent");
        }
        if (spec.memory().balloonMib() != null) {
            // It tells the balloon's size only with the guest's statistics, which need not be fresh for that.
            root.putObject("balloon")
                    .put("amount_mib", 0)
                    .put("deflate_on_oom", true)
                    .put("stats_polling_interval_s", 3600)
                    .put("free_page_reporting", spec.memory().freePageReporting());
        }

        RateLimits rates = spec.rates();
        ArrayNode drives = root.putArray("drives");
        List<Drive> all = spec.allDrives();
        for (int index = 0; index < all.size(); index++) {
            Drive drive = all.get(index);
            ObjectNode disk = addDrive(
                            drives,
                            index == 0 ? "image" : index == 1 ? "disk" : "drive" + (index - 1),
                            drive.disk().top().file())
                    .put("is_read_only", drive.readOnly());
            if (!drive.readOnly()) {
                // By default it would hide flushes, and the guest's fsync would never reach the host's disk.
                disk.put("cache_type", "Writeback");
                limit(disk, "rate_limiter", "bandwidth", rates.diskBytes());
                limit(disk, "rate_limiter", "ops", rates.diskOperations());
            }
        }
        for (int index = 0; index < spec.cards().count(); index++) {
            ObjectNode nic = root.withArrayProperty("network-interfaces")
                    .addObject()
                    .put("iface_id", "eth" + index)
                    .put("host_dev_name", Cards.tap(index))
                    .put("guest_mac", Cards.mac(index));
            limit(nic, "rx_rate_limiter", "bandwidth", rates.networkBytes());
            limit(nic, "tx_rate_limiter", "bandwidth", rates.networkBytes());
        }
        root.putObject("vsock").put("guest_cid", HybridVsock.GUEST_ID).put("uds_path", HybridVsock.PATH);
        root.putObject("entropy");
        return root;
    }

    /** Without PCI, which makes a restore slower, each device takes an interrupt line. */
    static boolean needsPci(MachineSpec spec) {
        return devices(spec) > MAX_MMIO_DEVICES;
    }

    private static int devices(MachineSpec spec) {
        int vsockAndEntropy = 2;
        int balloons = spec.memory().balloonMib() == null ? 0 : 1;
        return spec.allDrives().size() + spec.cards().count() + vsockAndEntropy + balloons;
    }

    private static ObjectNode addDrive(ArrayNode drives, String id, String file) {
        return drives.addObject().put("drive_id", id).put("path_on_host", file).put("is_root_device", false);
    }

    private static void limit(ObjectNode device, String limiter, String bucket, long perSecond) {
        if (perSecond > 0) {
            device.withObjectProperty(limiter)
                    .putObject(bucket)
                    .put("size", perSecond)
                    .put("refill_time", REFILL_MILLIS);
        }
    }
}
