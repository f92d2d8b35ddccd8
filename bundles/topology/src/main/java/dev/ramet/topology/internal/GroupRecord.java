package dev.ramet.topology.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.group.GroupSnapshotInfo;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.SecretUse;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.support.StoredFormat;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that is stored about a group. It is written before anything is made.
 *
 * @param id its VMs bear it as a label, so that no other VM of the same name is ever taken for one
 * @param madeVolumes those of its volumes that did not exist before it
 * @param origin null unless it is a copy
 * @param directory the project's; null for a copy, and in records of 0.1.0
 */
record GroupRecord(
        String name,
        String id,
        GroupInfo.Status status,
        Instant created,
        Layout layout,
        List<String> volumes,
        List<String> madeVolumes,
        @Nullable Origin origin,
        Term term,
        @Nullable Path directory) {
    static final StoredFormat<GroupRecord> FORMAT = StoredFormat.first("group's record", GroupRecord.class);
    static final String ID_LABEL = "ramet.group-id";

    /**
     * What a reset repeats.
     *
     * @param policies by service, as its VM had it when the last reset began
     */
    record Origin(
            String snapshot,
            String snapshotId,
            List<String> environment,
            String memoryMode,
            boolean closed,
            List<SecretUse> secrets,
            Map<String, Egress> policies) {
        Origin {
            // Older records lack these.
            secrets = requireNonNullElse(secrets, List.of());
            policies = requireNonNullElse(policies, Map.of());
        }
    }

    GroupRecord keepingPolicies(Map<String, Egress> policies) {
        Origin had = requireNonNull(origin);
        Origin changed = new Origin(
                had.snapshot(),
                had.snapshotId(),
                had.environment(),
                had.memoryMode(),
                had.closed(),
                had.secrets(),
                policies);
        return new GroupRecord(name, id, status, created, layout, volumes, madeVolumes, changed, term, directory);
    }

    GroupRecord {
        Layout.requireName(name);
        requireNonNull(id);
        requireNonNull(status);
        requireNonNull(layout);
        requireNonNull(term);
        volumes = List.copyOf(volumes);
        madeVolumes = List.copyOf(madeVolumes);
    }

    GroupRecord with(GroupInfo.Status newStatus, Layout newLayout) {
        return new GroupRecord(name, id, newStatus, created, newLayout, volumes, madeVolumes, origin, term, directory);
    }

    GroupRecord with(GroupInfo.Status newStatus) {
        return with(newStatus, layout);
    }

    /** No such record is stored. */
    boolean startedByCompose() {
        return id.equals(ComposeProjects.ID);
    }

    String networkName(String network) {
        return Layout.networkName(name, layout.network(network).orElseThrow());
    }

    /** What a service's new VM is named until its old one has gone. */
    String successorName(String service) {
        return id.substring(0, 8) + "_" + service;
    }

    /** A member's forks and clones bear its labels too, but come from another snapshot. */
    boolean isMember(VmInfo vm, String service) {
        if (startedByCompose()) {
            return ComposeProjects.isMember(vm, name)
                    && ComposeProjects.serviceOf(vm).equals(service);
        }
        return id.equals(vm.labels().get(ID_LABEL))
                && service.equals(vm.labels().get(GroupInfo.SERVICE_LABEL))
                && (origin == null
                        ? GroupInfo.isOriginal(vm)
                        : GroupSnapshotInfo.partOf(origin.snapshot(), service).equals(vm.snapshot()))
                && !vm.name().equals(successorName(service));
    }

    Map<String, String> labelsOf(String service) {
        return Map.of("ramet.group", name, ID_LABEL, id, GroupInfo.SERVICE_LABEL, service);
    }
}
