package dev.ramet.support.service;

import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmSpec;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What clients know a VM by. A VM that has moved to another home is a clone there, and keeps all this in labels. */
public record FirstMade(
        String id,
        Instant created,
        @Nullable String snapshot,
        @Nullable String snapshotId) {
    private static final String ID = VmSpec.REQUEST_LABELS + "first.id";
    private static final String CREATED = VmSpec.REQUEST_LABELS + "first.created";
    private static final String SNAPSHOT = VmSpec.REQUEST_LABELS + "first.snapshot";
    private static final String SNAPSHOT_ID = VmSpec.REQUEST_LABELS + "first.snapshot-id";

    public static FirstMade of(VmInfo vm) {
        Map<String, String> labels = vm.labels();
        String id = labels.get(ID);
        String created = labels.get(CREATED);
        return id == null || created == null
                ? new FirstMade(vm.id(), vm.created(), vm.snapshot(), vm.snapshotId())
                : new FirstMade(id, Instant.parse(created), labels.get(SNAPSHOT), labels.get(SNAPSHOT_ID));
    }

    /** Those labels, with the ones that keep this. */
    public Map<String, String> addedTo(Map<String, String> labels) {
        Map<String, String> all = new HashMap<>(labels);
        all.put(ID, id);
        all.put(CREATED, created.toString());
        all.compute(SNAPSHOT, (_, _) -> snapshot);
        all.compute(SNAPSHOT_ID, (_, _) -> snapshotId);
        return all;
    }
}
