package dev.ramet.topology.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupSnapshotInfo;
import dev.ramet.support.StoredFormat;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/**
 * A group's snapshot.
 *
 * @param complete false while its parts are being taken, so that those of a daemon that died are found
 */
record CutRecord(String name, String id, String group, Instant created, Layout layout, boolean complete) {
    static final StoredFormat<CutRecord> FORMAT = StoredFormat.first("group snapshot's record", CutRecord.class);

    CutRecord {
        Layout.requireName(name);
        Layout.requireName(group);
        requireNonNull(id);
        requireNonNull(created);
        if (layout.members().isEmpty()) {
            throw RametException.conflict("none of the VMs of " + group + " is running");
        }
    }

    static CutRecord begin(String name, String group, Layout layout) {
        return new CutRecord(name, UUID.randomUUID().toString(), group, Instant.now(), layout.forCopies(), false);
    }

    CutRecord completed() {
        return new CutRecord(name, id, group, created, layout, true);
    }

    String partOf(String service) {
        return GroupSnapshotInfo.partOf(name, service);
    }

    List<String> parts() {
        return layout.members().stream().map(member -> partOf(member.service())).toList();
    }
}
