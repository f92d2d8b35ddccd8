package dev.ramet.hypervisor.cloudhypervisor.internal;

import dev.ramet.api.Architecture;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Cards;
import dev.ramet.api.hypervisor.Drive;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.PciSlots;
import dev.ramet.api.hypervisor.RateLimits;
import dev.ramet.support.Folders;
import dev.ramet.vmm.HybridVsock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The arguments from which Cloud Hypervisor boots. Only Ramet's own names and numbers go into an option's list. */
final class BootArguments {

    private static final int USUAL_ADDRESS_BITS = 46;

    /** It would answer a reset by booting again, so a panic halts, and says so on the console. */
    private static final List<String> KERNEL_ARGUMENTS = List.of(
            Architecture.HOST == Architecture.ARM64 ? "console=ttyAMA0" : "console=ttyS0",
            "quiet",
            "panic=0",
            HybridVsock.KERNEL_ARGUMENT);

    private BootArguments() {}

    static List<String> of(MachineSpec spec, Guest guest) {
        RateLimits rates = spec.rates();
        List<String> arguments = new ArrayList<>(List.of(
                "--kernel",
                guest.kernel().toString(),
                "--initramfs",
                guest.initramfs().toString(),
                "--cmdline",
                Stream.concat(KERNEL_ARGUMENTS.stream(), guest.bootArguments().stream())
                        .collect(Collectors.joining(" ")),
                "--cpus",
                "boot=" + spec.cpus() + (spec.slots().equals(PciSlots.NONE) ? "" : addressLimit()),
                "--memory",
                // Only of shared memory does it leave the untouched pages out of a snapshot.
                "size=" + spec.memoryMib() + "M"
                        + (spec.memory().hugePages() ? ",hugepages=on,hugepage_size=2M" : ",shared=on"),
                "--serial",
                "tty",
                "--console",
                "off",
                "--vsock",
                "cid=" + HybridVsock.GUEST_ID + ",socket=" + HybridVsock.PATH));
        if (!spec.allDrives().isEmpty()) {
            arguments.add("--disk");
        }
        for (Drive drive : spec.allDrives()) {
            // Without a declared type it guesses, and then refuses writes to the first sector.
            arguments.add("path=" + drive.disk().top().file() + ",image_type=raw"
                    + (drive.readOnly()
                            ? ",readonly=on"
                            : limit("bw", rates.diskBytes()) + limit("ops", rates.diskOperations())));
        }
        if (spec.cards().count() > 0) {
            arguments.add("--net");
        }
        // The frame that passes the limit is let through, and with segmentation offload no MTU would bound its size.
        String networkLimit = rates.networkBytes() == 0 ? "" : limit("bw", rates.networkBytes()) + ",offload_tso=off";
        for (int index = 0; index < spec.cards().count(); index++) {
            arguments.add("tap=" + Cards.tap(index) + ",mac=" + Cards.mac(index) + networkLimit);
        }
        if (spec.memory().balloonMib() != null) {
            arguments.addAll(List.of(
                    "--balloon",
                    "size=0,deflate_on_oom=on,free_page_reporting="
                            + (spec.memory().freePageReporting() ? "on" : "off")));
        }
        return arguments;
    }

    private static String limit(String bucket, long perSecond) {
        return perSecond == 0 ? "" : ",%1$s_size=%2$d,%1$s_refill_time=1000".formatted(bucket, perSecond);
    }

    /** It puts a device's memory at the top of the guest's addresses, which Intel's IOMMU may be too narrow to map. */
    private static String addressLimit() {
        try {
            int bits = USUAL_ADDRESS_BITS;
            for (Path unit : Folders.list(Path.of("/sys/class/iommu"))) {
                Path abilities = unit.resolve("intel-iommu/cap");
                if (Files.exists(abilities)) {
                    bits = Math.min(
                            bits,
                            1
                                    + (int) (Long.parseUnsignedLong(
                                                            Files.readString(abilities)
                                                                    .strip(),
                                                            16)
                                                    >> 16
                                            & 0x3F));
                }
            }
            return ",max_phys_bits=" + bits;
        } catch (IOException e) {
            throw RametException.cannot("read the IOMMU's address width", e);
        }
    }
}
