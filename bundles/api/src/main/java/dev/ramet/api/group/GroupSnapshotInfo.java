package dev.ramet.api.group;

import java.time.Instant;
import java.util.List;

/** A snapshot of a group. Each service's part is the ordinary snapshot {@code NAME.SERVICE}. */
public record GroupSnapshotInfo(String name, String group, Instant created, List<String> services, long diskBytes) {
    /** The ordinary snapshot that holds one service of the group snapshot with this tag. */
    public static String partOf(String tag, String service) {
        return tag + "." + service;
    }

    /** The ordinary snapshot of each service. */
    public List<String> parts() {
        return services.stream().map(service -> partOf(name, service)).toList();
    }
}
