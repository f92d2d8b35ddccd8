package dev.ramet.api.service;

import dev.ramet.api.Caller;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.ProcessSpec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** Runs Compose files that have an {@code x-ramet-sim} section. A violation is a result; only a failure of the harness throws. */
@ProviderType
public interface Simulations {
    /** Boots, sets up and snapshots the system, unless that has been done for the same content. Returns the snapshot's tag. */
    String prepare(Path file, Caller caller);

    /** The same for exact runs. */
    String prepareExact(Path file, Caller caller);

    /** The seed's schedule as JSON, which depends on nothing but the file and its variables. */
    String plan(Path file, long seed, Caller caller);

    /** In the order of the seeds. It goes on from where an interrupted sweep into the same folder stopped. */
    List<SeedResult> run(Sweep sweep, Caller caller);

    /** Runs a manifest's schedule again. A null file stands for the one that it names. */
    SeedResult replay(Path manifest, @Nullable Path file, Caller caller);

    /**
     * The run with the fewest faults that still violates the manifest's first property, within so many tries of each. An exact run
     * loses operations too, and needs one try.
     */
    SeedResult shrink(Path manifest, int tries, Caller caller);

    /** Branches exact runs from each moment that reached something new. Returns a run for each property that was violated. */
    List<SeedResult> explore(Search search, Caller caller);

    /**
     * Starts a command in a clone of an exact run, as that was so long after its drivers began. Closing the result ends the clone.
     *
     * @param service null for the first in which no driver runs
     */
    Attachment debug(Path manifest, Duration at, @Nullable String service, ProcessSpec process, Caller caller);

    /**
     * What to explore, and for how long.
     *
     * @param snapshot null to prepare one
     * @param keepGoing whether to go on after the first find
     */
    record Search(
            Path file,
            long firstSeed,
            @Nullable String snapshot,
            int jobs,
            Duration limit,
            boolean keepGoing,
            Path out) {}

    /**
     * The seeds to run.
     *
     * @param snapshot null to prepare one
     * @param jobs how many run side by side
     */
    record Sweep(
            Path file,
            List<Long> seeds,
            @Nullable String snapshot,
            int jobs,
            String memoryMode,
            Path out,
            boolean exact) {
        public Sweep {
            seeds = List.copyOf(seeds);
        }
    }
}
