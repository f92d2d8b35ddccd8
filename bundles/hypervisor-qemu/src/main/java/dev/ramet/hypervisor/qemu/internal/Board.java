package dev.ramet.hypervisor.qemu.internal;

import dev.ramet.api.Architecture;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.CpuModel;
import dev.ramet.api.hypervisor.MachineSpec;

/** QEMU's machine types, and how many virtio devices each has room for. */
enum Board {
    MICROVM(24),
    /** With its devices on PCI, for what {@code microvm} lacks: hot-plug, and room. */
    Q35(27),
    VIRT(32);

    private final int maxDevices;

    Board(int maxDevices) {
        this.maxDevices = maxDevices;
    }

    static Board of(MachineSpec spec, Architecture architecture) {
        int link = 1;
        int balloons = spec.memory().balloonMib() == null ? 0 : 1;
        int devices = spec.allDrives().size() + spec.cards().count() + link + balloons;
        Board board = switch (architecture) {
            case AMD64 -> spec.slots().count() > 0 || devices > MICROVM.maxDevices ? Q35 : MICROVM;
            case ARM64 -> VIRT;
        };
        if (devices > board.maxDevices) {
            throw RametException.unsupported(
                    "QEMU gives a VM at most %d devices, and this one needs %d; give it fewer volumes or networks"
                            .formatted(board.maxDevices, devices));
        }
        return board;
    }

    String machine(MachineSpec spec) {
        return switch (this) {
            // Linux leaves a PIT running that it does not need, which would wake an idle QEMU 36 times a second.
            case MICROVM -> "microvm,memory-backend=ram,rtc=on,pit=off,pcie=off,usb=off";
            case Q35 -> "q35,memory-backend=ram,sata=off,smbus=off,smm=off,vmport=off,usb=off";
            case VIRT ->
                "virt,memory-backend=ram,acpi=off,its=off,usb=off,gic-version="
                        + (spec.accelerator() == Accelerator.KVM ? "host" : "3")
                        + (spec.nested() ? ",virtualization=on" : "");
        };
    }

    String processor(MachineSpec spec) {
        if (spec.cpuModel() != CpuModel.HOST) {
            return level(spec);
        }
        if (spec.accelerator() == Accelerator.KVM) {
            return this == Q35 ? "host,host-phys-bits=on" : "host";
        }
        // With "fast" string instructions an amd64 guest copies byte by byte, which is what an emulator is slowest at.
        // QEMU 8 has a second flag for them, with which alone Linux 6.1's memmove runs wild.
        // On arm64 the same goes for the signed pointers and the long vectors of later processors.
        return this == VIRT ? "neoverse-n1" : "max,-erms,-fsrm";
    }

    /** Under KVM it has the host's vendor. With "enforce" QEMU fails, where it would leave a feature out. */
    private static String level(MachineSpec spec) {
        if (spec.accelerator() == Accelerator.EMULATED && spec.cpuModel() == CpuModel.X86_64_V4) {
            throw RametException.unsupported("QEMU does not emulate the AVX-512 of x86-64-v4; use a lower --cpu-model");
        }
        // A GPU's memory lies beyond the 40 bits that the model can address.
        boolean hasGpus = spec.accelerator() == Accelerator.KVM && spec.slots().count() > 0;
        // Under QEMU 7.2's emulator, Linux hangs as it turns XSAVE on unless the processor has an extension of it too.
        boolean emulatesXsave = spec.accelerator() == Accelerator.EMULATED
                && spec.cpuModel().flags().contains("xsave");
        return "qemu64,enforce,-svm,+" + String.join(",+", spec.cpuModel().flags())
                + (emulatesXsave ? ",+xsaveopt" : "")
                + (hasGpus ? ",host-phys-bits=on" : "");
    }

    /** Ends the name of the device with this number. */
    String transport(int device) {
        return switch (this) {
            case MICROVM -> "-device";
            case Q35 -> "-pci,disable-legacy=on,romfile=";
            // Left to itself it fills its slots from the last, and the guest would see the drives backwards.
            case VIRT -> "-device,bus=virtio-mmio-bus." + device;
        };
    }
}
