package dev.ramet.kubernetes.internal.directory;

import dev.ramet.support.StoredFormat;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import java.time.Instant;

/**
 * Where a holding is, as one version of its lease says.
 *
 * @param node the name of that pod
 * @param since when it came there, or was lost
 */
public record Entry(Holding holding, String node, boolean isLost, Instant since, Lease lease) {
    static final String NODE_LABEL = "ramet.dev/node";
    static final String STATE_LABEL = "ramet.dev/state";
    static final String LOST = "lost";
    static final String NOTE = "ramet.dev/holding";
    static final StoredFormat<Holding> FORMAT = StoredFormat.first("lease", Holding.class);

    public static Entry of(Lease lease) {
        return new Entry(
                FORMAT.fromText(
                        lease.getMetadata().getAnnotations().getOrDefault(NOTE, "{}"),
                        lease.getMetadata().getName()),
                lease.getSpec().getHolderIdentity(),
                LOST.equals(lease.getMetadata().getLabels().get(STATE_LABEL)),
                lease.getSpec().getAcquireTime().toInstant(),
                lease);
    }

    public boolean isOn(String pod) {
        return !isLost && node.equals(pod);
    }

    public String version() {
        return lease.getMetadata().getResourceVersion();
    }
}
