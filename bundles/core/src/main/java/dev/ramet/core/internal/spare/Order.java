package dev.ramet.core.internal.spare;

import dev.ramet.api.snapshot.PoolInfo;
import java.util.List;

/**
 * What one shelf holds.
 *
 * @param key equal for the requests that its spares can serve
 * @param weightMib the most memory that one of them can take
 */
public record Order<S extends Spare>(Object key, Label label, int count, int weightMib, Maker<S> maker) {
    /** Describes the spares, all of which come from the snapshot with this name. */
    public record Label(
            PoolInfo.Kind kind, String snapshot, String image, String memoryMode, List<String> warmCommand) {}

    /** Leaves nothing behind if it fails or is interrupted. */
    public interface Maker<S> {
        S make(boolean lowPriority);
    }

    public boolean isAutomatic() {
        return label.kind() != PoolInfo.Kind.USER;
    }

    Order<S> withCount(int changed) {
        return new Order<>(key, label, changed, weightMib, maker);
    }
}
