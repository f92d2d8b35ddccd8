package dev.ramet.hypervisor.firecracker.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Machine;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.support.Json;
import dev.ramet.support.ProcFiles;
import dev.ramet.support.Undo;
import dev.ramet.vmm.ApiSocket;
import dev.ramet.vmm.HybridVsock;
import dev.ramet.vmm.OwnFolder;
import dev.ramet.vmm.VmmVersion;
import java.io.IOException;
import java.nio.channels.ByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A running Firecracker. */
record FirecrackerMachine(MachineSpec spec, ApiSocket api) implements Machine {
    static final String DEVICES_FILE = "devices";

    FirecrackerMachine(MachineSpec spec, long pid, Duration timeout) {
        this(spec, new ApiSocket("Firecracker", spec.folder().resolve(ApiSocket.PATH), pid, timeout));
    }

    @Override
    public ByteChannel openLink() throws IOException {
        return HybridVsock.connect(spec.folder());
    }

    @Override
    public void pause() {
        try {
            setState("Paused");
        } catch (IOException e) {
            throw RametException.cannot("pause the VM", e);
        }
    }

    @Override
    public void resume() {
        try {
            // The version is the running process's: the installed program may have changed since it started.
            JsonNode instance = api.get("/");
            if (!instance.path("state").asText().equals("Paused")) {
                return;
            }
            Matcher version = Pattern.compile("[0-9]{1,6}(\\.[0-9]{1,6}){2}")
                    .matcher(instance.path("vmm_version").asText());
            if (version.lookingAt() && Releases.resumeNeedsReset(VmmVersion.parse(version.group()))) {
                resetTransport();
            }
            setState("Resumed");
        } catch (IOException e) {
            throw RametException.cannot("resume the VM", e);
        }
    }

    void save(Path target) {
        OwnFolder own = new OwnFolder(spec.folder());
        try (Undo cleanUp = new Undo()) {
            cleanUp.add(() -> own.delete(DEVICES_FILE));
            cleanUp.add(() -> own.delete(Snapshotting.MEMORY_FILE));
            // It would write into a file that an earlier attempt has left.
            own.delete(Snapshotting.MEMORY_FILE);
            if (!trySavingResidentPages()) {
                createSnapshot(OwnFolder.name(DEVICES_FILE), OwnFolder.name(Snapshotting.MEMORY_FILE));
            }
            own.take(DEVICES_FILE, target.resolve(DEVICES_FILE));
            own.takeMemory(Snapshotting.MEMORY_FILE, target.resolve(Snapshotting.MEMORY_FILE), spec.memoryBytes());
        } catch (IOException e) {
            throw RametException.cannot("save the VM", e);
        }
    }

    /**
     * With no log of dirty pages, a "diff" holds the pages that are resident. For a guest that was booted, those are all that are
     * not zeros, unless the host has swapped some out.
     */
    private boolean trySavingResidentPages() throws IOException {
        if (spec.memory().hugePages()
                || Files.exists(spec.folder().resolve(Snapshotting.MEMORY_FILE))
                || hasSwapped()) {
            return false;
        }
        api.request(
                "PUT",
                "/snapshot/create",
                snapshotRequest(OwnFolder.name(DEVICES_FILE), OwnFolder.name(Snapshotting.MEMORY_FILE))
                        .put("snapshot_type", "Diff"));
        return !hasSwapped();
    }

    private boolean hasSwapped() throws IOException {
        return ProcFiles.number(Path.of("/proc/" + api.pid() + "/status"), "VmSwap:") > 0;
    }

    /** It has no request for this. But it writes the devices first, and a memory file that is a folder then fails at once. */
    void saveDevices(Path target) {
        OwnFolder own = new OwnFolder(spec.folder());
        try (Undo cleanUp = new Undo()) {
            cleanUp.add(() -> own.delete(DEVICES_FILE));
            try {
                createSnapshot(OwnFolder.name(DEVICES_FILE), ".");
            } catch (ApiSocket.Refusal e) {
                if (!String.valueOf(e.getMessage()).contains("open on the memory backing file")) {
                    throw e;
                }
            }
            own.take(DEVICES_FILE, target.resolve(DEVICES_FILE));
        } catch (IOException e) {
            throw RametException.cannot("save the VM's devices", e);
        }
    }

    void setBalloon(int targetMib) {
        try {
            api.request("PATCH", "/balloon", Json.MAPPER.createObjectNode().put("amount_mib", targetMib));
        } catch (IOException e) {
            throw RametException.cannot("set the balloon", e);
        }
    }

    int balloonMib() {
        try {
            return api.get("/balloon/statistics").path("actual_mib").asInt();
        } catch (IOException e) {
            throw RametException.cannot("read the balloon", e);
        }
    }

    void load(MemoryBacking memory) {
        ObjectNode request = Json.MAPPER
                .createObjectNode()
                .put("snapshot_path", DEVICES_FILE)
                .put("resume_vm", true);
        ObjectNode backend = request.putObject("mem_backend");
        if (memory instanceof MemoryBacking.PrivateFile(Path file)) {
            backend.put("backend_type", "File")
                    .put("backend_path", spec.folder().relativize(file).toString());
        } else {
            backend.put("backend_type", "Uffd").put("backend_path", MemoryBacking.Served.SOCKET);
        }
        try {
            api.request("PUT", "/snapshot/load", request);
        } catch (IOException e) {
            throw RametException.cannot("restore the snapshot", e);
        }
    }

    /** Only a snapshot sends the reset, and does so first. One aimed at a folder then fails before any memory is written. */
    private void resetTransport() throws IOException {
        try {
            createSnapshot(".", ".");
        } catch (ApiSocket.Refusal expected) {
            // The reset has been sent, and the snapshot was meant to fail.
        }
    }

    private void createSnapshot(String devices, String memory) throws IOException {
        api.request("PUT", "/snapshot/create", snapshotRequest(devices, memory));
    }

    private static ObjectNode snapshotRequest(String devices, String memory) {
        return Json.MAPPER.createObjectNode().put("snapshot_path", devices).put("mem_file_path", memory);
    }

    private void setState(String state) throws IOException {
        api.request("PATCH", "/vm", Json.MAPPER.createObjectNode().put("state", state));
    }
}
