package dev.ramet.api.group;

import dev.ramet.api.vm.VmInfo;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A group at one moment.
 *
 * @param snapshot what a copy was made from
 * @param vms each has its service's name in the label {@link #SERVICE_LABEL}
 */
public record GroupInfo(
        String name,
        Status status,
        @Nullable String snapshot,
        Instant created,
        @Nullable Instant expires,
        List<VmInfo> vms) {
    public static final String SERVICE_LABEL = "ramet.service";

    /** Where a group is in its life. */
    public enum Status {
        STARTING,
        UP,
        /** Its VMs are being replaced, or that has failed. */
        RESETTING,
        REMOVING,
        /** Its changed services are being replaced, or that was cut short. */
        UPDATING
    }
}
