package dev.ramet.api.group;

import java.time.Instant;
import java.util.List;

/** A snapshot of a group. Each service's part is the ordinary snapshot {@code NAME.SERVICE}. */
public record GroupSnapshotInfo(String name, String group, Instant created, List<String> services, long diskBytes) {}
