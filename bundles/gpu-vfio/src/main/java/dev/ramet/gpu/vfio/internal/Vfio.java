package dev.ramet.gpu.vfio.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Grant;
import dev.ramet.api.hypervisor.PciDevice;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SystemError;
import dev.ramet.support.HostTool;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Hands an IOMMU group to {@code vfio-pci}. It stays there, since the host's driver would be the next to see its memory. */
final class Vfio {
    private static final Path CONTAINER = Path.of("/dev/vfio/vfio");
    private static final int EBUSY = 16;
    private static final int ENOTTY = 25;

    private Vfio() {}

    /** If one fails, all get their drivers back. */
    static void bind(List<PciFunction> functions) {
        if (!Files.exists(PciFunction.BUS.resolve("drivers").resolve(PciFunction.VFIO))) {
            new HostTool("modprobe", "kmod").run(Timeouts.seconds(60), "--all", "vfio-pci", "vfio_iommu_type1");
        }
        try (Undo undo = new Undo()) {
            for (PciFunction function : functions) {
                if (!function.isOnVfio()) {
                    String before = function.read("driver_override");
                    undo.add(() -> rebind(function, before.equals("(null)") ? "\n" : before));
                    take(function);
                }
            }
            undo.keep();
        }
    }

    /** The kernel lets one process open a group. A VMM that has just been killed takes a moment to let go. */
    static void requireUnopened(PciFunction device) {
        for (long end = System.nanoTime() + Timeouts.seconds(1).toNanos(); ; Ledger.pause()) {
            try (OpenFile _ = OpenFile.open(groupNode(device), OpenFile.READ_WRITE)) {
                return;
            } catch (SystemError e) {
                if (e.number() != EBUSY) {
                    throw RametException.cannot("open " + groupNode(device), e);
                }
                if (System.nanoTime() - end > 0) {
                    throw RametException.conflict("the GPU " + device
                            + " is in use by a program other than Ramet, through " + groupNode(device));
                }
            }
        }
    }

    /** If it cannot be reset without its card's other functions, VFIO resets their bus as a VMM lets go of it. */
    static void reset(PciFunction device) {
        try (OpenFile reset = OpenFile.open(device.folder().resolve("reset"), OpenFile.WRITE)) {
            reset.write(ByteBuffer.wrap(new byte[] {'1'}), 0, false);
        } catch (SystemError e) {
            if (e.number() != SystemError.ENOENT && e.number() != ENOTTY) {
                throw RametException.cannot("reset it", e);
            }
        }
    }

    static PciDevice describe(PciFunction device, Path lock) {
        return new PciDevice(
                device.address(),
                device.model(),
                List.of(
                        new Grant(CONTAINER, Grant.Access.DEVICE),
                        new Grant(groupNode(device), Grant.Access.DEVICE),
                        Grant.read(device.folder())),
                lock);
    }

    private static void take(PciFunction function) {
        try {
            rebind(function, PciFunction.VFIO);
            // The probe succeeds even if nothing was bound.
            if (!function.isOnVfio()) {
                throw new IOException("it refused the device; dmesg says why");
            }
        } catch (IOException e) {
            throw RametException.cannot("give " + function + " to vfio-pci", e);
        }
    }

    private static void rebind(PciFunction function, String driver) throws IOException {
        function.write("driver_override", driver);
        if (function.driver().isPresent()) {
            function.write("driver/unbind", function.address());
        }
        function.write("subsystem/drivers_probe", function.address());
    }

    private static Path groupNode(PciFunction device) {
        return CONTAINER.resolveSibling("" + device.group());
    }
}
