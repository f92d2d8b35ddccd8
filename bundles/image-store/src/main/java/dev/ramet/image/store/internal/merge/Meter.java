package dev.ramet.image.store.internal.merge;

import dev.ramet.api.Progress;
import dev.ramet.oci.Layer;
import java.util.List;

/** Reports one task's progress, and its end exactly once. */
final class Meter {
    private final Progress progress;
    private final String task;
    private final long total;
    private long done;

    Meter(Progress progress, String task, List<Layer> layers) {
        this(
                progress,
                task,
                layers.stream().mapToLong(layer -> layer.blob().size()).sum());
    }

    private Meter(Progress progress, String task, long total) {
        this.progress = progress;
        this.task = task;
        this.total = total;
    }

    /** For another task that reads the same layers. */
    Meter again(String other) {
        return new Meter(progress, other, total);
    }

    void add(long bytes) {
        done += bytes;
        if (done < total) {
            progress.advance(task, done, total);
        }
    }

    void finish() {
        progress.advance(task, total, total);
    }
}
