package dev.ramet.topology.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.group.Lease;
import dev.ramet.support.StoredFormat;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * All that is stored about a group. It is written before anything is made.
 *
 * @param id its VMs bear it as a label, so that no other VM of the same name is ever taken for one
 * @param madeVolumes those of its volumes that did not exist before it
 * @param origin null unless it is a copy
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
        Term term) {
    static final StoredFormat<GroupRecord> FORMAT = new StoredFormat<>("group's record", GroupRecord.class, 1);
    static final String ID_LABEL = "ramet.group-id";

    /** What a reset repeats. */
    record Origin(String snapshot, String snapshotId, List<String> environment, String memoryMode, boolean closed) {}

    /** A lease, with the start of its owner, since a pid is used again. */
    record Term(@Nullable Instant expires, long ownerPid, long ownerStart) {
        static Term of(Lease lease) {
            Duration time = lease.timeToLive();
            if (time != null && !time.isPositive()) {
                throw new RametException("a time to live must be more than zero");
            }
            return new Term(
                    time == null ? null : Instant.now().plus(time),
                    lease.ownerPid(),
                    lease.ownerPid() == 0
                            ? 0
                            : startOf(lease.ownerPid())
                                    .orElseThrow(() -> new RametException(
                                            "there is no process " + lease.ownerPid() + " to own the group")));
        }

        boolean isLimited() {
            return expires != null || ownerPid != 0;
        }

        boolean isOver() {
            return (expires != null && Instant.now().isAfter(expires))
                    || (ownerPid != 0 && !startOf(ownerPid).equals(OptionalLong.of(ownerStart)));
        }

        /** In ticks since the host's boot, which a change of the clock does not move. Empty for a zombie too. */
        private static OptionalLong startOf(long pid) {
            try {
                String status = Files.readString(Path.of("/proc/" + pid + "/stat"), StandardCharsets.ISO_8859_1);
                String[] fields = status.substring(status.lastIndexOf(')') + 2).split(" ");
                return fields[0].equals("Z") ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(fields[19]));
            } catch (IOException e) {
                return OptionalLong.empty();
            }
        }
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
        return new GroupRecord(name, id, newStatus, created, newLayout, volumes, madeVolumes, origin, term);
    }

    GroupRecord with(GroupInfo.Status newStatus) {
        return with(newStatus, layout);
    }

    Map<String, String> labelsOf(String service) {
        return Map.of("ramet.group", name, ID_LABEL, id, GroupInfo.SERVICE_LABEL, service);
    }
}
