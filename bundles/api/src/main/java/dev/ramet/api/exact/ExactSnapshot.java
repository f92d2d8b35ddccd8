package dev.ramet.api.exact;

import dev.ramet.api.group.GroupSnapshotInfo;

/**
 * A snapshot of an exact machine.
 *
 * @param id tells it from any other, on any host
 * @param note what its maker stored with it
 */
public record ExactSnapshot(GroupSnapshotInfo info, String id, String note) {}
