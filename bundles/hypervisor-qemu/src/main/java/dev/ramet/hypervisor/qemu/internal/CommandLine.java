package dev.ramet.hypervisor.qemu.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.Architecture;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Cards;
import dev.ramet.api.hypervisor.Drive;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.PciSlots;
import dev.ramet.api.hypervisor.UserNetworking;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.support.Json;
import dev.ramet.support.service.BareSharing;
import dev.ramet.vmm.OwnFolder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** QEMU's arguments. A snapshot restores only on the same devices in the same order, so changing them breaks old ones. */
final class CommandLine {
    static final String LINK_SOCKET = "link.sock";
    static final String MONITOR_SOCKET = "qmp.sock";
    static final List<String> SOCKETS = List.of(LINK_SOCKET, MONITOR_SOCKET);
    static final String MEMORY_PLACEHOLDER = "ram";
    static final String DISK_DEVICE = "disk";

    static final String TURNS_SOCKET = "turns.sock";
    static final List<String> LOCKSTEP_SOCKETS = List.of(TURNS_SOCKET, MONITOR_SOCKET);

    private static final Pattern NUMBERED_LAYER = Pattern.compile("disk-([0-9]{1,9})[.]qcow2");
    private static final int FIRST_SLOT_ADDRESS = 0x1c;

    private final List<String> arguments = new ArrayList<>();

    private final Board board;
    private int virtioDevices;

    /** For a QEMU that inherits its sockets and taps. */
    static CommandLine kept(MachineSpec spec, Architecture architecture) {
        return new CommandLine(
                spec,
                architecture,
                socket -> "fd=" + (Vmm.FIRST_SOCKET_DESCRIPTOR + SOCKETS.indexOf(socket)),
                nic -> "tap,fd=" + (Vmm.FIRST_TAP_DESCRIPTOR + nic));
    }

    /** For a QEMU that makes its own sockets, with network interfaces that lead nowhere. */
    static CommandLine bare(MachineSpec spec, Architecture architecture) {
        return new CommandLine(spec, architecture, socket -> "path=" + socket, nic -> "hubport,hubid=" + nic);
    }

    /** For an exact machine. Each instruction takes 1 ns of its time, and an idle guest leaps to its next timer. */
    static CommandLine lockstep(MachineSpec spec) {
        // The processor's random numbers would be the host's.
        CommandLine line = new CommandLine(spec, Board.MICROVM, Board.MICROVM.processor(spec) + ",-rdrand,-rdseed");
        // Linux registers persistent memory only once it has found a PCI bus.
        line.add("-machine", "pcie=on");
        line.add("-icount", "shift=0,sleep=off", "-rtc", "base=utc,clock=vm");
        line.addMonitor("fd=" + (Vmm.FIRST_SOCKET_DESCRIPTOR + LOCKSTEP_SOCKETS.indexOf(MONITOR_SOCKET)));
        return line;
    }

    /** With a processor, memory and a console. */
    private CommandLine(MachineSpec spec, Board board, String processor) {
        this.board = board;
        add("-nodefaults", "-no-user-config", "-no-reboot", "-display", "none");
        add("-sandbox", "on,obsolete=deny,elevateprivileges=deny,spawn=deny,resourcecontrol=deny");
        add("-machine", board.machine(spec), "-cpu", processor);
        add("-smp", Integer.toString(spec.cpus()), "-m", spec.memoryMib() + "M");
        add(
                "-object",
                "memory-backend-file,id=ram,share=on,mem-path=%s,size=%dM%s"
                        .formatted(
                                OwnFolder.name(MEMORY_PLACEHOLDER),
                                spec.memoryMib(),
                                spec.memory().hugePages() ? ",align=2M" : ""));
        add("-global", "virtio-mmio.force-legacy=false");
        add("-chardev", "stdio,id=console,signal=off", "-serial", "chardev:console");
    }

    private CommandLine(
            MachineSpec spec,
            Architecture architecture,
            UnaryOperator<String> socketAddress,
            IntFunction<String> networkBackend) {
        Board chosen = Board.of(spec, architecture);
        this(spec, chosen, chosen.processor(spec));

        if (!spec.image().isEmpty()) {
            add("-blockdev", node("image", spec.image(), DiskFormat.RAW, true).toString());
            addVirtio("blk", "drive=image");
            addDisk(spec.disk());
        }
        for (int index = 0; index < spec.drives().size(); index++) {
            addDrive("drive" + index, spec.drives().get(index));
        }
        add("-chardev", "socket,id=link,server=on,wait=off," + socketAddress.apply(LINK_SOCKET));
        addVirtio("serial", "max_ports=2");
        add("-device", "virtserialport,chardev=link,name=ramet");
        UserNetworking.Settings own = spec.cards().inVmm();
        for (int nic = 0; nic < spec.cards().count(); nic++) {
            add("-netdev", (own == null ? networkBackend.apply(nic) : UserNetwork.backend(own)) + ",id=net" + nic);
            // No switch needs to learn where a clone went, and announcing it would wake the guest's network stack.
            addVirtio("net", "netdev=net" + nic + ",guest_announce=off,mac=" + Cards.mac(nic));
        }
        if (spec.memory().balloonMib() != null) {
            addVirtio(
                    "balloon",
                    "deflate-on-oom=on,free-page-reporting=" + (spec.memory().freePageReporting() ? "on" : "off"));
        }
        addSlots(spec.slots());
        addMonitor(socketAddress.apply(MONITOR_SOCKET));
    }

    private void addMonitor(String address) {
        add("-chardev", "socket,id=qmp,server=on,wait=off," + address);
        add("-mon", "chardev=qmp,mode=control");
    }

    /** For the benchmark's baseline. */
    CommandLine withVirtioFs(MachineSpec spec) {
        arguments.replaceAll(word -> word.startsWith("memory-backend-file,")
                ? "memory-backend-memfd,id=ram,share=on,size=" + spec.memoryMib() + "M"
                : word.replace("max_ports=2", "max_ports=3"));
        add(
                "-chardev",
                "socket,id=raw,server=on,wait=off,path=" + BareSharing.RAW_LINK,
                "-device",
                "virtserialport,chardev=raw");
        add(
                "-chardev",
                "socket,id=fs,path=" + BareSharing.VIRTIO_FS,
                "-device",
                "vhost-user-fs-device,chardev=fs,tag=" + BareSharing.VIRTIO_FS);
        return this;
    }

    List<String> booting(Guest guest, List<String> kernelArguments) {
        add("-kernel", guest.kernel().toString(), "-initrd", guest.initramfs().toString());
        add("-append", String.join(" ", kernelArguments));
        return List.copyOf(arguments);
    }

    /** The kernel is in the snapshot's memory; of a boot, only its loader ROM is part of the machine. */
    List<String> restoring() {
        if (board != Board.VIRT) {
            add("-option-rom", "pvh.bin");
        }
        add("-incoming", "defer", "-S");
        return List.copyOf(arguments);
    }

    /** A layer's index changes when those below it are merged, and the number in its file's name does not. */
    static String nodeName(Disk disk, int index) {
        Matcher file = NUMBERED_LAYER.matcher(disk.layers().get(index).file());
        return "layer" + (file.matches() ? file.group(1) : index);
    }

    static ObjectNode node(String name, String file, DiskFormat format, boolean readOnly) {
        ObjectNode node = Json.MAPPER
                .createObjectNode()
                .put("node-name", name)
                .put("driver", format.name().toLowerCase(Locale.ROOT))
                .put("read-only", readOnly)
                .put("discard", "unmap");
        // Sealed layers are shared by hard link with the VM that wrote them, whose locks would be in the way.
        node.putObject("file").put("driver", "file").put("filename", file).put("locking", "off");
        return node;
    }

    private void addDisk(Disk disk) {
        int top = disk.layers().size() - 1;
        for (int index = 0; index <= top; index++) {
            Disk.Layer layer = disk.layers().get(index);
            ObjectNode node = node(
                    nodeName(disk, index),
                    index < top ? layer.file() : OwnFolder.name(layer.file()),
                    layer.format(),
                    index < top);
            if (index > 0) {
                node.put("backing", nodeName(disk, index - 1));
            }
            add("-blockdev", node.toString());
        }
        addVirtio("blk", "id=" + DISK_DEVICE + ",drive=" + nodeName(disk, top));
    }

    private void addDrive(String name, Drive drive) {
        List<Disk.Layer> layers = drive.disk().layers();
        int top = layers.size() - 1;
        for (int index = 0; index <= top; index++) {
            Disk.Layer layer = layers.get(index);
            ObjectNode node = node(
                    name + nodeName(drive.disk(), index),
                    layer.file(),
                    layer.format(),
                    index < top || drive.readOnly());
            if (index > 0) {
                node.put("backing", name + nodeName(drive.disk(), index - 1));
            }
            add("-blockdev", node.toString());
        }
        addVirtio("blk", "drive=" + name + nodeName(drive.disk(), top));
    }

    static String slotName(int slot) {
        return "slot" + slot;
    }

    /** The firmware lays out the address space once, at the boot, so each port must ask then for all it may need. */
    private void addSlots(PciSlots slots) {
        for (int slot = 0; slot < slots.count(); slot++) {
            add(
                    "-device",
                    "pcie-root-port,id=%s,chassis=%d,addr=%x.%d,multifunction=on,io-reserve=0,mem-reserve=64M,pref64-reserve=%dM"
                            .formatted(
                                    slotName(slot),
                                    slot + 1,
                                    FIRST_SLOT_ADDRESS + slot / 8,
                                    slot % 8,
                                    slots.windowMib()));
        }
    }

    private void addVirtio(String kind, String properties) {
        add("-device", "virtio-" + kind + board.transport(virtioDevices++) + "," + properties);
    }

    private void add(String... more) {
        arguments.addAll(List.of(more));
    }
}
