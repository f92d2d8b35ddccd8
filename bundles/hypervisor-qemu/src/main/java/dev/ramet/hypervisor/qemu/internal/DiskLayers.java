package dev.ramet.hypervisor.qemu.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.storage.Disk;
import dev.ramet.vmm.OwnFolder;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** Changes the chain of a running QEMU's disk to what the VM's record says. Each step can be repeated after a crash. */
record DiskLayers(Monitor monitor, OwnFolder own, Disk disk) {
    private static final String JOB_PREFIX = "stream-";

    void switchToTop() throws IOException {
        endJob();
        String current = currentTop();
        if (!current.equals(node(top()))) {
            own.lend(disk.top().file());
            if (!nodes().contains(node(top()))) {
                monitor.execute(
                        "blockdev-add",
                        CommandLine.node(
                                        node(top()),
                                        OwnFolder.name(disk.top().file()),
                                        disk.top().format(),
                                        false)
                                .putNull("backing"));
            }
            monitor.execute(
                    "blockdev-snapshot",
                    Monitor.arguments().put("node", current).put("overlay", node(top())));
        }
        if (top() > 0) {
            own.delete(disk.layers().get(top() - 1).file());
        }
    }

    boolean streamIntoTop(int lowest) throws IOException {
        String id = JOB_PREFIX + node(lowest - 1) + "-" + node(top());
        Optional<JsonNode> job = job().filter(found -> found.path("id").asText().equals(id));
        if (job.isEmpty()) {
            switchToTop();
            monitor.execute(
                    "block-stream",
                    Monitor.arguments()
                            .put("job-id", id)
                            .put("device", node(top()))
                            .put("base-node", node(lowest - 1))
                            .put("backing-file", disk.layers().get(lowest - 1).file())
                            .put("auto-finalize", false)
                            .put("auto-dismiss", false));
            return false;
        }
        // Only this step changes the chain, so it never differs from the record while a snapshot is taken.
        if (job.get().path("status").asText().equals("pending")) {
            monitor.execute("job-finalize", named(id));
        }
        JsonNode now = job().orElseThrow(() -> new IOException("QEMU has lost its job"));
        if (!isConcluded(now)) {
            return false;
        }
        monitor.execute("job-dismiss", named(id));
        if (now.has("error")) {
            throw new IOException("QEMU gave up: " + now.path("error").asText());
        }
        // Finalizing leaves the new clusters' tables in QEMU's cache, and QMP has no command that flushes.
        String complaint = monitor.execute(
                        "human-monitor-command",
                        Monitor.arguments().put("command-line", "qemu-io " + node(top()) + " flush"))
                .asText();
        if (!complaint.isEmpty()) {
            throw new IOException("QEMU did not flush: " + complaint);
        }
        List<String> open = nodes();
        for (int index = top() - 1; index >= lowest; index--) {
            if (open.contains(node(index))) {
                monitor.execute("blockdev-del", Monitor.arguments().put("node-name", node(index)));
            }
        }
        return true;
    }

    /** What it has copied stays in the top layer, where it does no harm. */
    private void endJob() throws IOException {
        for (Optional<JsonNode> job = job(); job.isPresent(); job = job()) {
            monitor.send(
                    isConcluded(job.get()) ? "job-dismiss" : "job-cancel",
                    named(job.get().path("id").asText()));
            LockSupport.parkNanos(1_000_000);
        }
    }

    private Optional<JsonNode> job() throws IOException {
        return Optional.ofNullable(monitor.execute("query-jobs").get(0));
    }

    private static boolean isConcluded(JsonNode job) {
        return job.path("status").asText().equals("concluded");
    }

    private static ObjectNode named(String job) {
        return Monitor.arguments().put("id", job);
    }

    private List<String> nodes() throws IOException {
        return monitor.execute("query-named-block-nodes", Monitor.arguments().put("flat", true))
                .findValuesAsText("node-name");
    }

    private String currentTop() throws IOException {
        for (JsonNode device : monitor.execute("query-block")) {
            if (Set.of(
                            CommandLine.DISK_DEVICE,
                            QemuMachine.PERIPHERALS + "/" + CommandLine.DISK_DEVICE + "/virtio-backend")
                    .contains(device.path("qdev").asText())) {
                return device.path("inserted").path("node-name").asText();
            }
        }
        throw new IOException("QEMU lists no disk");
    }

    private int top() {
        return disk.layers().size() - 1;
    }

    private String node(int index) {
        return CommandLine.nodeName(disk, index);
    }
}
