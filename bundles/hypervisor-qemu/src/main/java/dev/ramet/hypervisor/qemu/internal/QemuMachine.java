package dev.ramet.hypervisor.qemu.internal;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Lockstepping;
import dev.ramet.api.hypervisor.Machine;
import dev.ramet.api.hypervisor.PciDevice;
import dev.ramet.api.storage.Disk;
import dev.ramet.linux.UnixSockets;
import dev.ramet.support.BoundedCopy;
import dev.ramet.support.Deadline;
import dev.ramet.support.Folders;
import dev.ramet.support.Timeouts;
import dev.ramet.vmm.OwnFolder;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.channels.ByteChannel;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** A running QEMU. Each operation has a monitor connection of its own, so nothing is held between them. */
record QemuMachine(Path folder, Duration timeout) implements Machine {
    private static final String DEVICES_FILE = Lockstepping.DEVICES_FILE;
    private static final String KEPT_DEVICES_FILE = "devices.latest";
    private static final String STATE_SOCKET = "state.sock";
    private static final long MAX_STATE_BYTES = 256 << 20;
    private static final Duration LISTEN_DELAY = Timeouts.seconds(1).dividedBy(20);
    static final String PERIPHERALS = "/machine/peripheral";

    @Override
    public ByteChannel openLink() throws IOException {
        return UnixSockets.connect(folder.resolve(CommandLine.LINK_SOCKET));
    }

    @Override
    public void pause() {
        operate("pause the VM", monitor -> monitor.execute("stop"));
    }

    @Override
    public void resume() {
        operate("resume the VM", monitor -> {
            // A daemon that died may have left a save under way, which refuses "cont" until it has ended.
            monitor.send("migrate_cancel");
            try {
                monitor.execute("cont");
            } catch (IOException refused) {
                while (status(monitor).equals("finish-migrate")) {
                    LockSupport.parkNanos(1_000_000);
                }
                monitor.execute("cont");
            }
        });
    }

    void saveDevices(Path target) {
        operate("save the VM's devices", monitor -> {
            Path kept = folder.resolve(KEPT_DEVICES_FILE);
            // It saves only once between two runs, so what it gave is kept for a VM that stays paused.
            if (status(monitor).equals("postmigrate") && Files.exists(kept)) {
                Folders.linkOrCopy(kept, target.resolve(DEVICES_FILE));
                return;
            }
            Files.deleteIfExists(kept);
            if (status(monitor).equals("postmigrate")) {
                monitor.execute("cont");
                monitor.execute("stop");
            }
            try (ServerSocketChannel server = UnixSockets.listen(folder.resolve(STATE_SOCKET));
                    Deadline _ = new Deadline(timeout, server)) {
                new OwnFolder(folder).lend(STATE_SOCKET);
                migrate(monitor, "migrate");
                try (SocketChannel stream = server.accept();
                        Deadline _ = new Deadline(timeout, stream)) {
                    BoundedCopy.toFile(
                            Channels.newInputStream(stream),
                            target.resolve(DEVICES_FILE),
                            MAX_STATE_BYTES,
                            () -> new IOException("QEMU sent more than " + (MAX_STATE_BYTES >> 20) + " MiB"));
                }
            }
            monitor.awaitMigration();
            Folders.linkOrCopy(target.resolve(DEVICES_FILE), kept);
        });
    }

    void loadDevices() {
        operate("restore the snapshot", monitor -> {
            migrate(monitor, "migrate-incoming");
            try (SocketChannel stream = UnixSockets.connect(folder.resolve(OwnFolder.name(STATE_SOCKET)));
                    Deadline _ = new Deadline(timeout, stream)) {
                Files.copy(folder.resolve(DEVICES_FILE), Channels.newOutputStream(stream));
            }
            monitor.awaitMigration();
            monitor.execute("cont");
        });
    }

    void leaveGuest(long bytes) {
        operate(
                "set the balloon",
                monitor -> monitor.execute("balloon", Monitor.arguments().put("value", bytes)));
    }

    long guestBytes() {
        AtomicLong bytes = new AtomicLong();
        operate(
                "read the balloon",
                monitor -> bytes.set(
                        monitor.execute("query-balloon").path("actual").asLong()));
        return bytes.get();
    }

    void attach(int slot, PciDevice device) {
        operate("attach " + device.address(), monitor -> {
            if (!isFilled(monitor, slot)) {
                monitor.execute(
                        "device_add",
                        Monitor.arguments()
                                .put("driver", "vfio-pci")
                                .put("id", deviceName(slot))
                                .put("bus", CommandLine.slotName(slot))
                                .put("host", device.address())
                                .put("romfile", ""));
            }
        });
    }

    void detach(int slot) {
        operate("take a GPU from the guest", monitor -> {
            if (isFilled(monitor, slot)) {
                monitor.send("device_del", Monitor.arguments().put("id", deviceName(slot)));
            }
            while (isFilled(monitor, slot)) {
                LockSupport.parkNanos(10_000_000);
            }
        });
    }

    private static boolean isFilled(Monitor monitor, int slot) throws IOException {
        return monitor.execute("qom-list", Monitor.arguments().put("path", PERIPHERALS))
                .findValuesAsText("name")
                .contains(deviceName(slot));
    }

    private static String deviceName(int slot) {
        return "gpu" + slot;
    }

    void switchTo(Disk disk) {
        operate(
                "give the VM a new disk layer",
                monitor -> new DiskLayers(monitor, new OwnFolder(folder), disk).switchToTop());
    }

    boolean streamIntoTop(Disk disk, int lowest) {
        AtomicBoolean done = new AtomicBoolean();
        operate(
                "merge the disk's layers",
                monitor -> done.set(new DiskLayers(monitor, new OwnFolder(folder), disk).streamIntoTop(lowest)));
        return done.get();
    }

    private static String status(Monitor monitor) throws IOException {
        return monitor.execute("query-status").path("status").asText();
    }

    /** Memory stays out of the stream: QEMU takes it for shared, and the preloaded library maps it. */
    private static void migrate(Monitor monitor, String command) throws IOException {
        ObjectNode settings = Monitor.arguments();
        ArrayNode capabilities = settings.putArray("capabilities");
        for (String capability : List.of("x-ignore-shared", "events")) {
            capabilities.addObject().put("capability", capability).put("state", true);
        }
        monitor.execute("migrate-set-capabilities", settings);
        monitor.execute(command, Monitor.arguments().put("uri", "unix:" + OwnFolder.name(STATE_SOCKET)));
    }

    private interface Operation {
        void run(Monitor monitor) throws IOException;
    }

    /** A QEMU that makes its own socket listens a moment after it has made the file. */
    private SocketChannel connect() throws IOException {
        for (long deadline = System.nanoTime() + LISTEN_DELAY.toNanos(); ; LockSupport.parkNanos(200_000)) {
            try {
                return UnixSockets.connect(folder.resolve(CommandLine.MONITOR_SOCKET));
            } catch (ConnectException e) {
                if (System.nanoTime() > deadline) {
                    throw e;
                }
            }
        }
    }

    private void operate(String action, Operation operation) {
        try (SocketChannel socket = connect();
                Deadline deadline = new Deadline(timeout, socket)) {
            try {
                operation.run(new Monitor(socket));
            } catch (ClosedChannelException e) {
                throw new IOException(
                        deadline.expired() ? "QEMU did not answer within " + timeout.toSeconds() + " s" : "cancelled",
                        e);
            }
        } catch (IOException e) {
            throw RametException.cannot(action, e);
        }
    }
}
