package dev.ramet.hypervisor.cloudhypervisor.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Machine;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.PciDevice;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.support.Json;
import dev.ramet.support.Undo;
import dev.ramet.vmm.ApiSocket;
import dev.ramet.vmm.HybridVsock;
import dev.ramet.vmm.OwnFolder;
import java.io.IOException;
import java.nio.channels.ByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** A running Cloud Hypervisor. */
record CloudHypervisorMachine(MachineSpec spec, ApiSocket api) implements Machine {
    private static final String CONFIG_FILE = "config.json";

    /** The names in the folder that it saves to and restores from. */
    static final List<String> STATE_FILES = List.of(CONFIG_FILE, "state.json");

    static final String MEMORY_FILE = "memory-ranges";

    private static final String API = "/api/v1/vm.";
    private static final int BARS = 6;
    private static final int PAGE_BYTES = 4096;
    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);

    CloudHypervisorMachine(MachineSpec spec, long pid, Duration timeout) {
        this(spec, new ApiSocket("Cloud Hypervisor", spec.folder().resolve(ApiSocket.PATH), pid, timeout));
    }

    @Override
    public ByteChannel openLink() throws IOException {
        return HybridVsock.connect(spec.folder());
    }

    @Override
    public void pause() {
        change("Running", "pause");
    }

    @Override
    public void resume() {
        change("Paused", "resume");
    }

    void save(Path target) {
        OwnFolder own = new OwnFolder(spec.folder());
        try (Undo cleanUp = new Undo()) {
            cleanUp.add(() -> deleteSaved(own));
            deleteSaved(own);
            snapshot();
            for (String file : STATE_FILES) {
                own.take(file, target.resolve(file));
            }
            forgetBootFiles(target.resolve(CONFIG_FILE));
            own.takeMemory(MEMORY_FILE, target.resolve(Snapshotting.MEMORY_FILE), spec.memoryBytes());
        } catch (IOException e) {
            throw RametException.cannot("save the VM", e);
        }
    }

    void load(RestoreMode mode) {
        try {
            api.request(
                    "PUT",
                    API + "restore",
                    Json.MAPPER
                            .createObjectNode()
                            .put("source_url", "file://.")
                            .put("memory_restore_mode", mode.apiName)
                            .put("resume", true));
        } catch (IOException e) {
            throw RametException.cannot("restore the snapshot", e);
        }
    }

    void setBalloon(int targetMib) {
        try {
            api.request(
                    "PUT",
                    API + "resize",
                    Json.MAPPER.createObjectNode().put("desired_balloon", (long) targetMib << 20));
        } catch (IOException e) {
            throw RametException.cannot("set the balloon", e);
        }
    }

    int balloonMib() {
        try {
            return (int) ((spec.memoryBytes()
                            - api.get(API + "info").path("memory_actual_size").asLong())
                    >> 20);
        } catch (IOException e) {
            throw RametException.cannot("read the balloon", e);
        }
    }

    void attach(int slot, PciDevice device) {
        try {
            if (!isFilled(slot)) {
                Path folder = Path.of("/sys/bus/pci/devices", device.address());
                ObjectNode request = named(slot).put("path", folder.toString());
                smallRanges(folder)
                        .forEach(bar ->
                                request.withArrayProperty("x_exclude_mmap_bars").add(bar));
                api.request("PUT", API + "add-device", request);
            }
        } catch (IOException e) {
            throw RametException.cannot("attach " + device.address(), e);
        }
    }

    /** It places a range that is smaller than a page where KVM cannot map it, and then refuses the device. */
    private static IntStream smallRanges(Path device) throws IOException {
        List<String> ranges = Files.readAllLines(device.resolve("resource"));
        return IntStream.range(0, BARS).filter(bar -> {
            String[] ends = ranges.get(bar).replace("0x", "").split(" ");
            long span = Long.parseUnsignedLong(ends[1], 16) - Long.parseUnsignedLong(ends[0], 16);
            return span > 0 && span < PAGE_BYTES - 1;
        });
    }

    void detach(int slot) {
        long deadline = System.nanoTime() + api.timeout().toNanos();
        try {
            if (isFilled(slot)) {
                api.request("PUT", API + "remove-device", named(slot));
            }
            while (isFilled(slot)) {
                if (System.nanoTime() > deadline) {
                    throw new IOException(
                            "it did not let go within " + api.timeout().toSeconds() + " s");
                }
                LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            }
        } catch (IOException e) {
            throw RametException.cannot("take a GPU from the guest", e);
        }
    }

    /** The configuration drops a device as soon as its removal is asked for, and the tree only once it has gone. */
    private boolean isFilled(int slot) throws IOException {
        return api.get(API + "info")
                .path("device_tree")
                .has(named(slot).path("id").asText());
    }

    private static ObjectNode named(int slot) {
        return Json.MAPPER.createObjectNode().put("id", "gpu" + slot);
    }

    /** A lazy clone cannot be saved until all its memory has arrived. */
    private void snapshot() throws IOException {
        long deadline = System.nanoTime() + api.timeout().toNanos();
        while (true) {
            try {
                api.request(
                        "PUT",
                        API + "snapshot",
                        Json.MAPPER.createObjectNode().put("destination_url", "file://" + Vmm.OWN_FOLDER));
                return;
            } catch (ApiSocket.Refusal e) {
                if (!String.valueOf(e.getMessage()).contains("still in progress") || System.nanoTime() > deadline) {
                    throw e;
                }
                LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            }
        }
    }

    /** A restore would open them, though they are in the saved memory and may have left the cache. */
    private static void forgetBootFiles(Path file) throws IOException {
        if (!(Json.MAPPER.readTree(file.toFile()) instanceof ObjectNode config)) {
            throw new IOException("Cloud Hypervisor's " + CONFIG_FILE + " is damaged");
        }
        config.putObject("payload").put("kernel", "/dev/null");
        Json.MAPPER.writeValue(file.toFile(), config);
    }

    /** It refuses to overwrite what an earlier attempt left. */
    private static void deleteSaved(OwnFolder own) throws IOException {
        for (String file : STATE_FILES) {
            own.delete(file);
        }
        own.delete(MEMORY_FILE);
    }

    /** Asking for the state that it already has is an error. */
    private void change(String from, String action) {
        try {
            if (api.get(API + "info").path("state").asText().equals(from)) {
                api.request("PUT", API + action, null);
            }
        } catch (IOException e) {
            throw RametException.cannot(action + " the VM", e);
        }
    }
}
