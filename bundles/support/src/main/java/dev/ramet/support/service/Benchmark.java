package dev.ramet.support.service;

import dev.ramet.api.Caller;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** Registered by the optional bundle {@code benchmark}. */
@ProviderType
public interface Benchmark {
    /** A group of rows. */
    enum Part {
        WORK,
        PYTEST,
        COST,
        CLONE,
        DISK,
        SNAPSHOT,
        IMAGES,
        SHOP,
        RUN,
        DOCKER,
        EXEC,
        NETWORK,
        VOLUMES,
        SCALE,
        SIZE,
        START,
        PROFILES,
        POSTGRES,
        DIFF,
        ENCRYPTED,
        LAB,
        SIM,
        EXACT,
        API,
        LOAD,
        EGRESS,
        KUBERNETES,
        JUNIT;

        /** Those that a user would choose by. */
        public static Set<Part> usual() {
            return EnumSet.of(WORK, COST, CLONE, DISK, SNAPSHOT, IMAGES, SHOP, RUN, EXEC, VOLUMES, START);
        }
    }

    /**
     * What to measure. A part whose input is null is skipped.
     *
     * @param runs the samples for each median
     * @param plot where to draw every timed sample
     */
    record Request(
            Set<Part> parts,
            int runs,
            @Nullable String postgres,
            @Nullable Path shop,
            @Nullable Path lab,
            @Nullable Path sim,
            @Nullable Cluster cluster,
            @Nullable Path plot) {}

    /**
     * What the pods of the current kubeconfig's cluster get.
     *
     * @param repository in a registry, with no tag
     * @param image Ramet's
     */
    record Cluster(String repository, String image) {}

    /** One figure. It is a record, whose fields are its JSON. */
    interface Row {
        List<String> TITLES = List.of("MEASURE", "ON", "RAMET", "P99", "BASELINE", "RATIO", "TARGET", "RESULT");

        /** One for each title. */
        List<String> cells();
    }

    List<Row> run(Request request, Caller caller);
}
