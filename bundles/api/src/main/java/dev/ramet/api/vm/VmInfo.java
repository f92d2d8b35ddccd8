package dev.ramet.api.vm;

import dev.ramet.api.Architecture;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.VmAddress;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A VM at one moment.
 *
 * @param pid the VMM's, while there is one
 * @param health null without a check
 * @param exitCode null until the workload has ended, and if the VM ended without reporting one
 * @param error why there is no exit code, or why the workload did not start
 * @param outOfMemory whether the workload was killed for lack of memory
 * @param restarts how often its restart policy has started it since a user last did
 * @param memoryMib the container's limit, or else the machine's size
 * @param snapshot what a clone was made from
 * @param snapshotId that snapshot's, whose name may since have gone to another
 * @param network its mode, or its first named network if it has no other interface
 * @param egress {@code allow}, {@code public} or {@code deny}
 * @param secrets each as {@code NAME=VARIABLE}
 * @param memoryMode null unless its memory came from a snapshot
 * @param started of its latest run
 * @param finished null unless it has exited
 * @param expires when it is removed unasked, if it has a time to live
 * @param gpus the host's addresses of those that it holds
 */
public record VmInfo(
        String name,
        String id,
        @Nullable Long pid,
        Status status,
        @Nullable Health health,
        @Nullable Integer exitCode,
        @Nullable String error,
        boolean outOfMemory,
        int restarts,
        String image,
        String imageId,
        List<String> command,
        @Nullable String snapshot,
        @Nullable String snapshotId,
        String hypervisor,
        Accelerator accelerator,
        Architecture architecture,
        String network,
        @Nullable String memoryMode,
        int cpus,
        int memoryMib,
        Instant created,
        @Nullable Instant started,
        @Nullable Instant finished,
        @Nullable Instant expires,
        Map<String, String> labels,
        List<PublishedPort> ports,
        List<VmAddress> addresses,
        String egress,
        List<String> allow,
        List<String> secrets,
        List<MountSpec> mounts,
        List<String> gpus) {
    /** Where a VM is in its life. */
    public enum Status {
        CREATED,
        STARTING,
        RUNNING,
        PAUSED,
        EXITED,
        /** It has exited, and its restart policy is about to start it again. */
        RESTARTING
    }

    /** What its health check says. */
    public enum Health {
        STARTING,
        HEALTHY,
        UNHEALTHY
    }

    public String shortId() {
        return id.substring(0, 12);
    }
}
